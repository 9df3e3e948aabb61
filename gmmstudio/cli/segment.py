"""`gmmstudio segment`: reduces a picture to the mean colours of K clusters of its pixels."""

from pathlib import Path

from gmmstudio.analysis.segmentation import (
    Segments,
    fit_pixels,
    paint_hard,
    paint_soft,
    sample_rows,
    segments_of,
)
from gmmstudio.analysis.summaries.text import aligned
from gmmstudio.cli.console import ConsoleProgress, check_outputs, noting_compilation
from gmmstudio.cli.streams import print_note, print_output
from gmmstudio.engine.data.rows import MOST_COMPONENTS
from gmmstudio.engine.model.mixture import Mixture
from gmmstudio.errors import InputError
from gmmstudio.files.atomic import check_target
from gmmstudio.files.photos import PHOTO_SUFFIXES, mask_paths, read_photo, write_masks, write_photo
from gmmstudio.words import counted


def run(
    image: Path,
    output: Path,
    k: int = 6,
    method: str = "gmm",
    position: bool = False,
    soft: bool = False,
    masks: bool = False,
    seed: int = 0,
    force: bool = False,
) -> None:
    """Write the repainted picture to `output` and, with `masks`, each cluster's mask beside it."""
    kmeans = method == "kmeans"
    if not 1 <= k <= MOST_COMPONENTS:
        raise InputError(f"K cannot be {k}; give a number from 1 to {MOST_COMPONENTS}.")
    if seed < 0:
        raise InputError(f"The seed cannot be {seed}; give a number from 0 up.")
    if soft and kmeans:
        raise InputError("K-means has no responsibilities; leave out --soft or use --method gmm.")
    check_target(output, PHOTO_SUFFIXES)  # the masks' names are made from it
    of_masks = mask_paths(output, k if masks else 0)
    check_outputs([(path, PHOTO_SUFFIXES) for path in (output, *of_masks)], image, force)

    photo = read_photo(image)
    with noting_compilation():
        model = fit_pixels(
            sample_rows(photo, k, position, seed), k, seed, kmeans, ConsoleProgress()
        )
        segments = segments_of(photo, model)
        if soft and isinstance(model, Mixture):
            photo = paint_soft(photo, model)
        else:
            photo = paint_hard(photo, segments)
    write_photo(output, photo)
    write_masks(of_masks, segments)
    if (found := len(segments.sizes)) < k:
        print_note(f"Note: K is {k}, but the pixels form only {counted(found, 'cluster')}.")
    print_output(_clusters_text(segments))


def _clusters_text(segments: Segments) -> str:
    """Each cluster's number, mean colour and size."""
    cells = [("cluster", "colour", "pixels", "share")]
    for number, (colour, size) in enumerate(zip(segments.colours, segments.sizes, strict=True), 1):
        share = size / segments.sizes.sum()
        cells.append((str(number), f"#{colour.tobytes().hex()}", f"{size:,}", f"{share:.1%}"))
    return "\n".join(aligned(cells))
