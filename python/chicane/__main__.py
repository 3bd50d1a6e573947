"""`python -m chicane` is the `chicane` command."""

import sys

from chicane_command import main

sys.exit(main())
