"""The `chicane` command. The `chicane` package is not imported, so as to start quickly."""

import os
import signal
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec


def main() -> int:
    # Python's handler would leave Ctrl-C unanswered until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # A driver that imports the package must be run by the Python that has it.
    os.environ.setdefault("CHICANE_PYTHON", sys.executable)
    native = sys.modules.get("chicane._native")
    if native is None:
        package = find_spec("chicane")
        folders = package.submodule_search_locations if package else None
        spec = PathFinder.find_spec("chicane._native", folders or [])
        if spec is None or spec.loader is None:
            raise ImportError("the package chicane has no native module")
        native = module_from_spec(spec)
        spec.loader.exec_module(native)
    return int(native.main(["chicane", *sys.argv[1:]]))
