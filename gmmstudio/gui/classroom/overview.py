"""All of a lesson's scenes at once: a small picture of each, or their criteria against K."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QSize
from PySide6.QtGui import QImage, QPainter

from gmmstudio.analysis.teaching.lessons import Lesson
from gmmstudio.drawing.charts.curves import Chart, Curve, Dot, bounds_around
from gmmstudio.drawing.geometry import Viewport
from gmmstudio.drawing.render.overlay import paint_overlay
from gmmstudio.drawing.render.photo import PhotoPainter, pixel_fits
from gmmstudio.drawing.render.raster import rasterise
from gmmstudio.drawing.scene.pictures import mixture_picture
from gmmstudio.drawing.scene.scene import Scene
from gmmstudio.drawing.theme import Theme
from gmmstudio.gui.workers.jobs import Job


def thumbnail(
    lesson: Lesson, index: int, size: QSize, theme: Theme, ratio: float, job: Job
) -> QImage:
    """A picture of where a scene's fit ends, without markers or text."""
    job.check()
    scene = Scene.at_end(lesson.result(index), lesson.document(index), theme)
    if photo := scene.cloud.dataset.table.photo:
        pixels = round(size.width() * ratio), round(size.height() * ratio)
        return PhotoPainter(scene.cloud.dataset, photo.preview, pixels).paint(pixel_fits(scene)[0])
    picture = mixture_picture(scene)
    strokes = tuple(replace(stroke, label="") for stroke in picture.strokes)
    bare = replace(picture, markers=(), cuts=(), strokes=strokes)
    width, height = size.width(), size.height()
    viewport = Viewport(scene.cloud.view_bounds(width, height), width, height)
    image = rasterise(bare, viewport, ratio)
    with QPainter(image) as painter:
        paint_overlay(painter, bare, viewport)
    return image


def criteria_charts(lesson: Lesson, theme: Theme, job: Job) -> list[Chart]:
    """The log-likelihood and BIC against K, with a dot for each scene, in the scenes' order."""
    results = [lesson.result(index, job) for index in range(len(lesson.scenes))]

    def chart(title: str, values: Sequence[float]) -> Chart:
        dots = tuple(
            Dot(result.end.em.mixture.k, value, f"{title} {value:,.1f}")
            for result, value in zip(results, values, strict=True)
        )
        return Chart(
            title, (Curve(dots, theme.accent),), bounds_around(dots, min(values), max(values))
        )

    bic = chart("BIC", [result.criteria.bic for result in results])
    return [
        chart("Log-likelihood", [result.criteria.log_likelihood for result in results]),
        replace(bic, best=min(bic.curves[0].dots, key=lambda dot: dot.value)),
    ]
