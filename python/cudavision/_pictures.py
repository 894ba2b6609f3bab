# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds picture files, and reads them at their full depth."""

import glob
import pathlib
import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import SourceError

_TIFF = {".tif", ".tiff"}
_SUFFIXES = _TIFF | {".png", ".jpg", ".jpeg", ".bmp", ".pbm", ".pgm", ".ppm", ".webp"}


def is_picture(path: pathlib.Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def _natural_order(path: pathlib.Path) -> tuple[list[str | int], pathlib.Path]:
    parts = re.split(r"(\d+)", str(path.with_suffix("")).casefold())
    return [int(part) if n % 2 else part for n, part in enumerate(parts)], path


def find_pictures(place: pathlib.Path) -> list[pathlib.Path]:
    """Those in a folder, or that match a pattern, but for hidden ones."""
    if place.is_dir():
        paths = [path for path in place.iterdir() if not path.name.startswith(".")]
    else:
        paths = [pathlib.Path(name) for name in glob.glob(str(place), recursive=True)]
        if not paths:
            raise FileNotFoundError(f"There is no file {place}")
    if not (pictures := sorted(filter(is_picture, paths), key=_natural_order)):
        raise SourceError(f"There are no pictures in {place}. Each video is a source of its own.")
    return pictures


def read_pictures(paths: Iterable[pathlib.Path]) -> Iterator[tuple[str, NDArray[Any]]]:
    """Each frame, with the name of its file."""
    for path in paths:
        try:
            for picture in _tiff_pages(path) if path.suffix.lower() in _TIFF else [_picture(path)]:
                yield str(path), picture
        except ImportError:
            raise
        # Each decoder has exceptions of its own.
        except Exception as error:
            raise SourceError(f"{path} could not be read: {error}") from error


def _picture(path: pathlib.Path) -> NDArray[Any]:
    from PIL import Image

    with Image.open(path) as image:
        if image.mode in ("I", "I;16", "I;16B"):
            return np.asarray(image).astype(np.uint16)
        if _is_deep_color_png(path):
            import imagecodecs  # Pillow would keep only 8 bits of it.

            deep = np.asarray(imagecodecs.png_decode(path.read_bytes()))
            return deep[..., 0] if deep.shape[2] == 2 else deep
        if image.mode in ("1", "L", "LA"):
            return np.asarray(image.convert("L"))
        pixels = np.asarray(image.convert("RGBA" if image.mode == "RGBA" else "RGB"))
        return _grey_if_neutral(pixels) if image.mode == "P" else pixels


def _is_deep_color_png(path: pathlib.Path) -> bool:
    with path.open("rb") as file:
        header = file.read(25)
    return header.startswith(b"\x89PNG") and header[24] == 16


def _grey_if_neutral(pixels: NDArray[Any]) -> NDArray[Any]:
    """Cameras often save grey with a palette."""
    return pixels[..., 0] if (pixels == pixels[..., :1]).all() else pixels


def _tiff_pages(path: pathlib.Path) -> Iterator[NDArray[Any]]:
    import tifffile

    tiff: Any
    with tifffile.TiffFile(path) as tiff:
        first = tiff.pages[0].keyframe
        if not tiff.pages.is_multipage and tiff.series[0].is_truncated:
            # ImageJ writes a stack of over 4 GB as one page, with the other pictures after it.
            for pixels in tifffile.memmap(path, mode="r").reshape(-1, *first.shape):
                yield from _frames_of_page(first, pixels)
            return
        for page in tiff.pages:
            if not (page.keyframe.is_reduced and tiff.pages.is_multipage):
                yield from _frames_of_page(page.keyframe, page.asarray())
        # tifffile only logs a link to a page that is not there.
        tiff.filehandle.seek(tiff.pages.next_page_offset)
        if any(tiff.filehandle.read(tiff.tiff.offsetsize)):
            raise ValueError(f"it is cut short after {len(tiff.pages)} pages")


def _frames_of_page(page: Any, pixels: NDArray[Any]) -> Iterable[NDArray[Any]]:
    is_planar = page.axes.startswith("S")
    match page.photometric.name:
        case "MINISBLACK":
            return pixels if is_planar else [pixels]
        case "MINISWHITE":
            return [~pixels if pixels.dtype == bool else 2**page.bitspersample - 1 - pixels]
        case "RGB":
            return [np.moveaxis(pixels, 0, -1) if is_planar else pixels]
        case "YCBCR" if page.compression.name == "JPEG":
            return [pixels]
        case "PALETTE":
            return [_grey_if_neutral((page.colormap.T >> 8).astype(np.uint8)[pixels])]
    raise ValueError(f"its colours are {page.photometric.name}, and not grey or RGB")
