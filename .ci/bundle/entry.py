"""What both programs of the bundle run."""

import os
import runpy
import signal
import sys

from gmmstudio.cli.main import program_without_console

_WARM_UP = "gmmstudio.engine.warm_up"

# Nothing is cached inside the bundle, since that would break its signature on macOS.
sys.dont_write_bytecode = True
os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = "UserProvidedCacheLocator,UserWideCacheLocator"

if sys.platform != "win32":  # as Python does, so that a failed write raises an error
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_IGN)

if sys.argv[1:] == ["-P", "-m", _WARM_UP]:  # it starts sys.executable as if that were Python
    runpy.run_module(_WARM_UP, run_name="__main__")
else:
    sys.exit(program_without_console())
