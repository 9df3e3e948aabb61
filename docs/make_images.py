"""Makes the pictures in the docs from the real window: `python -m docs.make_images`."""

import gc
import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QTimer
from PySide6.QtGui import QImage, QPainter

from gmmstudio.analysis.document.document import Document
from gmmstudio.drawing.export.animation import encode_gif, positions
from gmmstudio.drawing.scene.cluster_styles import retagged
from gmmstudio.files.saved.lessons import lessons
from gmmstudio.files.saved.workspaces import Workspace
from gmmstudio.files.tables import read_table
from gmmstudio.gui.application import create_application
from gmmstudio.gui.commands.opener import OPENING_RECIPE
from gmmstudio.gui.window import Window
from gmmstudio.options.fit_options import settings_from
from gmmstudio.options.view import Plane
from gmmstudio.resources import JOBS, SAMPLE_DATA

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


def open_file(window, path, **options):
    """Without the question about unsaved work."""
    document = Document(read_table(path), settings_from(**options))
    window.session.open("", lambda _: Workspace(document))
    settle(window)


def change(window, document):
    window.session.change(document)
    settle(window)


def name(window, *names):
    session = window.session
    for number, text in enumerate(names, 1):
        change(window, retagged(session.document, session.result, number, name=text))


def workbench(window):
    open_file(window, SAMPLE_DATA / "penguins.csv")
    window.appearance.choose("dark")
    settle(window)
    save("window", window.grab())
    window.appearance.choose("light")
    save("workbench", tab(window, 0), tab(window, 2))
    tab(window, 0)


def guide(window):
    session, commands = window.session, window.commands
    open_file(window, JOBS["Customers"], categorical="Channel,Newsletter")
    name(window, "Occasional", "Regulars", "In store", "Big spenders")
    commands.profile.trigger()
    window.new_table.show(read_table(SAMPLE_DATA / "customers-new.csv"))
    settle(window)
    save("guide-customers", window.grab())

    open_file(window, JOBS["Survey"], k=3, covariance="EEI", lrt=999)
    commands.compare_models.trigger()
    settle(window)
    save("guide-models", window.model_table.grab())
    window.model_table.reject()

    open_file(window, JOBS["Cytometry"], columns="FSC-A,SSC-A")
    name(window, "Lymphocytes")
    session.select(session.result.scores.labels == 0)
    commands.drill.trigger()
    settle(window)
    markers = session.document.with_data(columns=("CD3", "CD4", "CD8"))
    change(window, markers.with_transforms({"": "arcsinh:150"}))
    name(window, "CD4 T", "CD8 T", "B and NK")
    change(window, session.document.with_view(plane=Plane.COLUMNS, axes=("CD4", "CD8")))
    save("guide-gating", window.grab())

    open_file(window, JOBS["Biomarker"], known="Confirmed")
    commands.kmeans.trigger()
    settle(window)
    save("guide-cut-off", window.grab())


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
        for shoot in (opening, classroom, workbench, guide):
            shoot(window)
        window.hide()
        window.session.jobs.close()
        window.plot_area.close_renderer()


if __name__ == "__main__":
    main()
