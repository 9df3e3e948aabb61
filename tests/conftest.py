import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from gmmstudio.drawing.qt_libraries import require_qt
from gmmstudio.errors import InputError

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if sys.platform == "win32":  # where the offscreen platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))

try:
    require_qt(window=False)
except InputError as error:
    raise pytest.UsageError(error) from None

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def test_data():
    """The folder of test data."""
    return Path(__file__).parent / "data"


@pytest.fixture(scope="session")
def qapp():
    from gmmstudio.gui.application import create_application

    return create_application()
