"""What both programs of the bundle run."""

import os
import runpy
import sys

from gmmstudio.cli.main import main_without_console

_WARM_UP = "gmmstudio.engine.warm_up"

# Numba would cache inside the bundle, which breaks its signature on macOS.
os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = "UserProvidedCacheLocator,UserWideCacheLocator"

if sys.argv[1:] == ["-P", "-m", _WARM_UP]:  # it starts sys.executable as if that were Python
    runpy.run_module(_WARM_UP, run_name="__main__")
else:
    sys.exit(main_without_console())
