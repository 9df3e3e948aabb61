"""Starts Qt, and sets up the interpreter so that the window stays responsive."""

import gc
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import QSize, QTimer

from gmmstudio.engine.kernels import watching_compiler
from gmmstudio.gui.commands.opener import OPENING_RECIPE
from gmmstudio.gui.desktop import DesktopApplication
from gmmstudio.gui.window import Window
from gmmstudio.options.fit_options import Settings
from gmmstudio.options.table_options import Dialect

_FRAME = QSize(2, 28)  # room for the title bar
_COLLECT_MS = 200  # often enough that each collection is short
_SWITCH_SECONDS, _SWITCH_SECONDS_COMPILING = 5e-4, 2e-5  # shorter favours the GUI over workers


def create_application() -> DesktopApplication:
    """Return the application, creating it if need be, with the app's name and style."""
    application = DesktopApplication.instance() or DesktopApplication()
    assert isinstance(application, DesktopApplication)
    application.setOrganizationName("gmmstudio")
    application.setApplicationName("gmmstudio")
    application.setStyle("Fusion")
    return application


@contextmanager
def responsive_interpreter(window: Window) -> Iterator[None]:
    """Tune thread switching and garbage collection so that workers do not stall the window."""
    # At the default interval, each call from Qt into Python could wait 5 ms for a worker's GIL.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    # A collection in a worker could destroy a widget there, so collect only from this thread.
    gc.disable()
    gc.freeze()
    collector = QTimer(window, interval=_COLLECT_MS)
    collector.timeout.connect(lambda: _collect(window))
    collector.start()

    def note_compiler(busy: bool) -> None:
        sys.setswitchinterval(_SWITCH_SECONDS_COMPILING if busy else _SWITCH_SECONDS)
        window.messages.progress.compiling.emit(busy)

    try:
        with watching_compiler(note_compiler):
            yield
    finally:
        collector.stop()
        gc.unfreeze()
        gc.enable()
        sys.setswitchinterval(interval)


def _collect(window: Window) -> None:
    """Collect garbage, or during compilation freeze it: its objects are too many to scan."""
    if window.messages.progress.compiling_lately:
        gc.freeze()
    else:
        gc.collect(2 if gc.get_count()[2] >= 25 else 1)  # a full collection is slow, so is rare


def run(file: Path | None, overrides: Dialect, settings: Settings) -> None:
    """Show the window with a file, or else the opening example, until the user quits."""
    application = create_application()
    window = Window()
    sys.excepthook = lambda _kind, error, _trace: window.session.jobs.failed.emit(error)
    signal.signal(signal.SIGINT, lambda *_: window.close())
    window.resize(window.size().boundedTo(window.screen().availableSize() - _FRAME))
    window.show()
    application.processEvents()  # paint once before any worker competes for the interpreter
    with responsive_interpreter(window):
        application.file_requested.connect(window.opener.open_file)
        if file := file or application.requested_file:
            window.opener.open_file(file, overrides, settings)
        else:
            window.opener.open_example(OPENING_RECIPE)
        application.exec()
