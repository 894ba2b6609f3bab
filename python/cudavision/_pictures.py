# SPDX-License-Identifier: LGPL-2.1-or-later
"""Finds picture files, and reads them at their full depth."""

import decimal
import glob
import mimetypes
import os
import pathlib
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import SourceError

_TIFF = {".tif", ".tiff", ".btf"}
_SUFFIXES = _TIFF | {
    ".png",
    ".jpg",
    ".jpeg",
    ".bmp",
    ".gif",
    ".pbm",
    ".pgm",
    ".pnm",
    ".ppm",
    ".webp",
}


def is_picture(path: pathlib.Path) -> bool:
    return path.suffix.lower() in _SUFFIXES


def _in_order(paths: Iterable[pathlib.Path], number: str) -> list[pathlib.Path]:
    """What matches the pattern `number` in a name counts by its value."""

    def key(path: pathlib.Path) -> tuple[list[str | decimal.Decimal], pathlib.Path]:
        parts = re.split(f"({number})", str(path.with_suffix("")).casefold())
        return [decimal.Decimal(part) if n % 2 else part for n, part in enumerate(parts)], path

    return sorted(paths, key=key)


def _matches(pattern: pathlib.Path) -> list[pathlib.Path]:
    """Brackets in the name of a folder that exists are no part of the pattern."""
    folder = next(filter(os.path.isdir, pattern.parents))
    names = glob.glob(str(pattern.relative_to(folder)), root_dir=folder, recursive=True)
    return [folder / name for name in names]


def _is_footage(path: pathlib.Path) -> bool:
    return (mimetypes.guess_type(path)[0] or "").startswith(("image/", "video/"))


def _suffixes(paths: Iterable[pathlib.Path]) -> str:
    return " and ".join(sorted({path.suffix.lower() for path in paths}))


def find_pictures(place: pathlib.Path, warn: Callable[[str], None]) -> list[pathlib.Path]:
    """Those in a folder, or that match a pattern, but for hidden ones."""
    if place.is_dir():
        paths = [path for path in place.iterdir() if not path.name.startswith(".")]
    elif not (paths := _matches(place)):
        raise FileNotFoundError(f"There is no file {place}")
    paths = [path for path in paths if not path.is_dir()]
    if not (pictures := _in_order(filter(is_picture, paths), r"\d+")):
        raise SourceError(f"There are no pictures in {place}. Each video is a source of its own.")
    if len({picture.suffix.lower() for picture in pictures}) > 1:
        warn(f"{place} has {_suffixes(pictures)} files, and all are taken as frames.")
    if others := [path for path in paths if not is_picture(path) and _is_footage(path)]:
        warn(f"The {_suffixes(others)} files in {place} are left out: give each as a source.")
    for picture, by_value in zip(pictures, _in_order(pictures, r"\d+\.\d+|\d+"), strict=True):
        if picture != by_value:
            warn(
                f"{picture.name} is taken before {by_value.name}. If those are decimal numbers, "
                "give all names as many decimals."
            )
            break
    return pictures


def read_pictures(paths: Iterable[pathlib.Path]) -> Iterator[tuple[str, NDArray[Any]]]:
    """Each frame, with the name of its file."""
    for path in paths:
        try:
            for picture in _tiff_pages(path) if path.suffix.lower() in _TIFF else _pictures(path):
                yield str(path), picture
        except ImportError:
            raise
        # Each decoder has exceptions of its own.
        except Exception as error:
            raise SourceError(f"{path} could not be read: {error}") from error


def _pictures(path: pathlib.Path) -> Iterator[NDArray[Any]]:
    from PIL import Image, ImageSequence

    image: Any
    with Image.open(path) as image:
        if image.format == "PPM" and (tile := image.tile[0])[0] == "ppm" and tile[3][-1] > 255:
            # Pillow would stretch a camera's counts to 16 bits, or cut colour to 8.
            shape = (image.height, image.width, len(image.getbands()))
            yield np.fromfile(path, ">u2", np.prod(shape), offset=tile[2]).reshape(shape)
        elif image.mode in ("RGB", "RGBA") and _is_deep_png(path):
            import imagecodecs  # Pillow would keep only 8 bits of it.

            deep = np.asarray(imagecodecs.png_decode(path.read_bytes()))
            yield deep[..., 0] if deep.shape[2] == 2 else deep
        elif image.format == "GIF":
            # Pillow changes the mode after the first frame.
            yield from (np.asarray(one.convert("RGB")) for one in ImageSequence.Iterator(image))
        elif image.format in ("PNG", "WEBP"):
            yield from map(pixels_of, ImageSequence.Iterator(image))
        else:
            # The other pictures in a camera's JPEG file are previews and gain maps.
            yield pixels_of(image)


def pixels_of(image: Any) -> NDArray[Any]:
    """Of one of Pillow's images."""
    if image.mode.startswith(("I", "F")):
        pixels = np.asarray(image)
        narrow = pixels.astype(np.uint16) if image.mode == "I" else pixels
        return narrow if np.array_equal(narrow, pixels) else pixels
    if image.mode in ("1", "L", "LA"):
        return np.asarray(image.convert("L"))
    pixels = np.asarray(image.convert("RGBA" if image.mode == "RGBA" else "RGB"))
    return _grey_if_neutral(pixels) if image.mode == "P" else pixels


def _is_deep_png(path: pathlib.Path) -> bool:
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
        case "MINISBLACK" if page.axes == "YXS" and page.samplesperpixel == 2:
            return [pixels[..., 0]]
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
