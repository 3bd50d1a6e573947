"""Prints this interpreter's path, and then each place that it imports from.

This runs unconfined, so it imports only modules that Python has loaded already: any other could
be found in the current folder.
"""

import os
import sys


def read(folder: str, name: str) -> str:
    try:
        with open(os.path.join(folder, name), "rb") as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""


def print_places(module: str) -> None:
    for finder in sys.meta_path:
        spec = finder.find_spec(module, None)
        if spec:
            print(*(spec.submodule_search_locations or [str(spec.origin)]), sep="\n")


sys.path[:] = filter(None, sys.path)
print(sys.executable, *sys.path, sep="\n", flush=True)

# `pip install -e` may leave a package outside `sys.path`, and install a finder for it.
for site in filter(os.path.isdir, sys.path):
    for name in os.listdir(site):
        record = os.path.join(site, name)
        origin = read(record, "direct_url.json") if name.endswith(".dist-info") else ""
        if '"editable"' in origin:
            modules = read(record, "top_level.txt").split()
            for module in modules or [name.partition("-")[0]]:
                print_places(module)
