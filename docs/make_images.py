"""Makes the pictures in the docs from the real window: `python -m docs.make_images`."""

import gc
import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtGui import QImage, QPainter

from gmmstudio.analysis.teaching.lessons import lessons
from gmmstudio.drawing.export.animation import encode_gif, positions
from gmmstudio.drawing.scene.cluster_styles import retagged
from gmmstudio.gui.application import create_application
from gmmstudio.gui.commands.opener import OPENING_RECIPE
from gmmstudio.gui.window import Window
from gmmstudio.resources import SAMPLE_DATA

IMAGES = Path(__file__).parent / "images"
GAP = 12


def settle(window, every=200):
    loop, timer = QEventLoop(), QTimer(interval=every)
    page = window.workbench.pages.currentWidget

    def look():
        if window.player.playing:
            window.commands.last.trigger()
        elif (
            window.session.jobs.idle
            and window.plot_area.current
            and (page().current or not page().isVisible())
        ):
            loop.quit()

    timer.timeout.connect(look)
    timer.start()
    loop.exec()
    timer.stop()


def tab(window, index):
    window.workbench.tabs.setCurrentIndex(index)
    settle(window)
    return window.workbench.grab()


def save(name, *shots):
    """Side by side."""
    width = sum(shot.width() + GAP for shot in shots) - GAP
    image = QImage(width, shots[0].height(), QImage.Format.Format_RGB32)
    image.fill(shots[0].toImage().pixelColor(0, 0))
    with QPainter(image) as painter:
        for shot in shots:
            painter.drawPixmap(0, 0, shot)
            painter.translate(shot.width() + GAP, 0)
    image.save(str(IMAGES / f"{name}.png"), quality=0)


def opening(window):
    window.opener.open_example(OPENING_RECIPE)
    settle(window)
    frames = []
    for position in positions(window.player.last, most=44):
        window.player.seek(position)
        settle(window, every=20)
        frames.append(window.grab().toImage().convertToFormat(QImage.Format.Format_RGB32))
    (IMAGES / "opening.gif").write_bytes(encode_gif(frames))


def classroom(window):
    window.opener.open_document(lessons()["two-blobs"].document)
    settle(window)
    window.player.seek(2.5)
    settle(window)
    save("classroom", window.grab())


def guide(window):
    session, bench = window.session, window.workbench
    window.opener.open_file(SAMPLE_DATA / "penguins.csv")
    settle(window)
    window.appearance.choose("dark")
    settle(window)
    save("window", window.grab())
    window.appearance.choose("light")
    save("guide-clusters", tab(window, 0), tab(window, 2))

    for number, name in enumerate(("Adelie", "Gentoo", "Chinstrap"), 1):
        session.change(retagged(session.document, session.result, number, name=name))
    tab(window, 1)
    bench.compare.disputed.click()
    settle(window)
    save("guide-compare", window.grab())


def main():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    gc.disable()  # a collection in a worker could destroy a widget there
    _application = create_application()
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setDefaultFormat(QSettings.Format.IniFormat)
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        window = Window()
        window.appearance.choose("light")
        window.show()
        for shoot in (opening, classroom, guide):
            shoot(window)
        window.hide()
        window.session.jobs.close()
        window.plot_area.close_renderer()


if __name__ == "__main__":
    main()
