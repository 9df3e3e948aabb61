"""Reads a picture in any common format and mode, and writes PNG files."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import numpy as np
lazy from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from gmmstudio.analysis.pixel_fit import pixel_table
from gmmstudio.analysis.segmentation import Segments
from gmmstudio.data.photo import Photo, PhotoFile
from gmmstudio.data.table import Table
from gmmstudio.errors import InputError, TooLarge
from gmmstudio.files.atomic import atomic_write
from gmmstudio.files.opening import opened
from gmmstudio.memory import require_memory

PHOTO_SUFFIXES = (".png",)  # for writing, since a lossy format would add colours
PHOTO_READ_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".avif", ".gif", ".bmp")
MOST_PIXELS = 120_000_000  # a small file can claim any size; few cameras exceed this

# Pillow knows many more, but some are rarely tested and one starts another program.
_FORMATS = ("JPEG", "PNG", "TIFF", "WebP", "AVIF", "GIF", "BMP")
_BYTES_PER_PIXEL = 16  # at the peak of decoding, converting or writing
_PREVIEW_SIDE = 1600  # pixels
_COMPRESSION = 3  # of 9; more takes much longer, for a slightly smaller file


def read_photo(path: Path) -> Photo:
    """The picture in a file, or the first if it holds several."""
    with opened(path) as file:
        return _decoded(file, path.name)


def decode_photo(contents: bytes, name: str) -> Photo:
    """The picture in the contents of a file with this name."""
    return _decoded(io.BytesIO(contents), name)


def read_pixel_table(path: Path) -> Table:
    """A sample of the picture's pixels, as a table that carries the picture."""
    with opened(path) as file:
        require_memory(path.stat().st_size, f"read {path.name}")
        contents = file.read()
    photo = decode_photo(contents, path.name)
    return pixel_table(path.name, photo, photo_file(contents, photo, path))


def photo_file(contents: bytes, photo: Photo, path: Path | None = None) -> PhotoFile:
    """A file's contents, with a reduced copy of the photo that they hold."""
    return PhotoFile(contents, photo.reduced(_PREVIEW_SIDE, _PREVIEW_SIDE), path)


def _decoded(file: IO[bytes], name: str) -> Photo:
    with _refusing_bad_pictures(name):
        image = Image.open(file, formats=_FORMATS)
        if (count := image.width * image.height) > MOST_PIXELS:
            raise Image.DecompressionBombError
        require_memory(_BYTES_PER_PIXEL * count, f"read {name}")
        image.load()
        with suppress(Exception):  # damaged EXIF data is no reason to refuse sound pixels
            ImageOps.exif_transpose(image, in_place=True)
        return _photo_of(image)


def write_photo(path: Path, photo: Photo) -> None:
    """Write a PNG file, atomically."""
    _write_png(path, _image_of(photo))


def for_sharing(file: PhotoFile) -> PhotoFile:
    """The reduced copy alone, as a PNG file, so that no metadata such as a GPS position is kept."""
    contents = io.BytesIO()
    _image_of(file.preview).save(contents, "PNG", compress_level=_COMPRESSION)
    return PhotoFile(contents.getvalue(), file.preview)


def _image_of(photo: Photo) -> Image.Image:
    image = Image.fromarray(photo.colours)
    if photo.alpha is not None:
        image.putalpha(Image.fromarray(photo.alpha))
    return image


def mask_paths(path: Path, count: int) -> list[Path]:
    """The path with -1, -2, … before its suffix."""
    return [path.with_stem(f"{path.stem}-{n}") for n in range(1, count + 1)]


def write_masks(paths: Sequence[Path], segments: Segments) -> None:
    """Write a greyscale PNG file for each cluster, white where it has the pixel."""
    for cluster, path in enumerate(paths[: len(segments.sizes)]):
        _write_png(path, Image.fromarray((segments.labels == cluster) * np.uint8(255)))


def _write_png(path: Path, image: Image.Image) -> None:
    with atomic_write(path) as file:
        image.save(file, "PNG", compress_level=_COMPRESSION)


@contextmanager
def _refusing_bad_pictures(name: str) -> Iterator[None]:
    """Turn whatever Pillow raises into InputError, and drop its warnings about size and tags."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError, MemoryError:
        raise
    except Image.DecompressionBombError as error:
        limit = f"{MOST_PIXELS // 10**6} megapixels"
        raise TooLarge(f"{name} is above the limit of {limit}; make a smaller copy.") from error
    except UnidentifiedImageError as error:
        raise InputError(
            f"{name} is not a picture that can be read; "
            f"choose a {', '.join(_FORMATS[:-1])} or {_FORMATS[-1]} file."
        ) from error
    except Exception as error:
        raise InputError(f"{name} is damaged or cut short; save or copy it again.") from error


def _photo_of(image: Image.Image) -> Photo:
    profile, alpha = image.info.get("icc_profile"), None
    if image.mode.startswith(("I", "F")):
        image = _in_eight_bits(image)
    if image.has_transparency_data:
        image = _in_mode(image, "LA" if image.mode in ("L", "LA") else "RGBA")
        alpha = np.asarray(image.getchannel("A"))
    return Photo(np.asarray(_in_srgb(image, profile)), alpha)


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Rescale deep greys, which Pillow's own conversion would clip at 255."""
    values = np.array(image, np.float32)
    visible = np.isfinite(values) & (values != image.info.get("transparency", np.nan))
    values[~visible] = 0
    # Signed and floating-point values have no fixed range, though 0 to 1 is usual for the latter.
    white = 65535 if image.mode.startswith("I;16") else 1
    low, high = values.min(initial=0), values.max(initial=white)
    values -= low
    values *= 255 / (high - low)
    grey = Image.fromarray(values.round(out=values).astype(np.uint8))
    if not visible.all():
        grey.putalpha(Image.fromarray(visible))
    return grey


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    """Apply any colour profile, since the output has none and so is shown as sRGB."""
    if profile:
        with suppress(OSError, ImageCms.PyCMSError):  # viewers also ignore an unusable profile
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            if not (source.profile.profile_description or "").startswith("sRGB"):
                mode = {"L": "L", "LA": "L", "CMYK": "CMYK"}.get(image.mode, "RGB")
                srgb = ImageCms.createProfile("sRGB")
                transform = ImageCms.buildTransform(source, srgb, mode, "RGB")
                return transform.apply(_in_mode(image, mode))
    return _in_mode(image, "RGB")


def _in_mode(image: Image.Image, mode: str) -> Image.Image:
    """Like `convert`, but with no needless copy."""
    return image if image.mode == mode else image.convert(mode)
