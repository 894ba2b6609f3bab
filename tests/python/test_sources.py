# SPDX-License-Identifier: LGPL-2.1-or-later
"""Every kind of source arrives whole, in order and at full depth, or is refused with a reason."""

import re
import wave

import numpy as np
import pytest
import tifffile
from cudavision import PipelineError, PipelineWarning, SourceError, frames
from inputs import CLIP_FRAMES, launch, noise
from PIL import Image


def images(source, chain=""):
    return [frame.image for frame in frames(source, chain)]


def assert_same(actual, expected):
    assert len(actual) == len(expected)
    for one, other in zip(actual, expected, strict=True):
        assert one.dtype == other.dtype
        np.testing.assert_array_equal(one, other)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(1, 1), (7, 385), (6, 2), (5, 7, 3), (5, 7, 4)])
def test_arrays_of_any_width(shape, dtype, backend):
    pictures = noise(3, *shape, dtype=dtype)
    assert_same(images(list(pictures), f"cudamorphology backend={backend} size=1"), pictures)


def test_arrays_however_they_are_stored():
    deep = noise(9, 14, dtype=np.uint16)
    pictures = [deep[::-1, ::2], deep.T, deep.astype(">u2"), deep[..., None], deep > 30000]
    expected = [deep[::-1, ::2], deep.T, deep, deep, (deep > 30000) * np.uint8(255)]
    assert_same(images(iter(pictures)), expected)
    assert_same(images(deep), [deep])
    assert images([]) == []


def test_an_iterable_may_use_its_array_again():
    def camera(picture):
        for level in range(20):
            picture[:] = level
            yield picture

    assert [image.max() for image in images(camera(noise(8, 8)))] == list(range(20))


@pytest.mark.parametrize("channels", [1, 3, 4])
def test_a_picture_with_channels_is_not_silently_a_stack(channels):
    with pytest.warns(PipelineWarning, match=r"pass \[picture\]"):
        assert len(images(noise(5, 8, channels))) == 5


@pytest.mark.parametrize(
    ("picture", "reason"),
    [
        (np.zeros((4, 4)), "float64: scale it"),
        (np.zeros((4, 4), np.int16), "int16"),
        (noise(4, 4, 2), r"shape \(4, 4, 2\)"),
        (noise(4), r"shape \(4,\)"),
        (noise(0, 4), "a side is 1 to 16384"),
        (noise(1, 16385), "a side is 1 to 16384"),
    ],
)
def test_a_bad_frame_is_named_after_the_good_ones(picture, reason):
    stream = frames([noise(4, 4), picture])
    assert next(stream).index == 0
    with pytest.raises(SourceError, match=f"Frame 1 .*{reason}"):
        next(stream)


def test_an_iterable_keeps_its_own_exception():
    with pytest.raises(ZeroDivisionError):
        images(1 / 0 for _ in range(1))


@pytest.mark.parametrize("rate", [30, 30000 / 1001, 1 / 600, 250_000.5, np.float32(25)])
def test_times_follow_the_rate(rate):
    times = [frame.time for frame in frames(noise(4, 2, 2), rate=rate)]
    assert times == pytest.approx(np.arange(4) / rate, abs=1e-9)


@pytest.mark.parametrize("pattern", ["", "*.png", "**/*.*g"])
def test_photographs_in_natural_order(pattern, tmp_path):
    pictures = noise(5, 6, 7)
    for name, picture in zip(["a", "a2", "A9", "a020", "a100"], pictures, strict=True):
        Image.fromarray(picture).save(tmp_path / f"{name}.png")
    (tmp_path / "._a2.png").write_text("left by macOS")
    (tmp_path / "notes.txt").write_text("no picture")
    assert_same(images(tmp_path / pattern), pictures)
    assert_same(images([tmp_path / "a2.png", str(tmp_path / "a.png")]), pictures[1::-1])


def test_a_stray_kind_of_picture_is_pointed_out(tmp_path):
    for name in ("1.TIF", "mask.png"):
        Image.fromarray(noise(4, 4)).save(tmp_path / name)
    with pytest.warns(PipelineWarning, match=r"\.png and \.tif files"):
        assert len(images(tmp_path)) == 2


@pytest.mark.parametrize(
    ("name", "picture"),
    [
        ("grey [1].bmp", noise(5, 7)),
        ("colour.bmp", noise(5, 7, 3)),
        ("deep.png", noise(5, 7, dtype=np.uint16)),
        ("deep.pgm", noise(5, 7, dtype=np.uint16)),
        ("alpha.png", noise(5, 7, 4)),
        ("flat.JPG", np.full((8, 8), 77, np.uint8)),
    ],
)
def test_a_picture_file(name, picture, tmp_path):
    Image.fromarray(picture).save(tmp_path / name)
    assert_same(images(tmp_path / name), [picture])


@pytest.mark.parametrize("suffix", ["png", "tif"])
def test_a_palette_gives_its_colours(suffix, tmp_path):
    picture = Image.fromarray(noise(5, 7, 3)).quantize(8)
    picture.save(tmp_path / f"a.{suffix}")
    assert_same(images(tmp_path), [np.asarray(picture.convert("RGB"))])


def test_deep_colour_and_compression(tmp_path):
    imagecodecs = pytest.importorskip("imagecodecs")
    picture = noise(5, 7, 3, dtype=np.uint16)
    (tmp_path / "a.png").write_bytes(imagecodecs.png_encode(picture))
    tifffile.imwrite(tmp_path / "a.tif", picture, compression="lzw")
    assert_same(images(tmp_path / "a.png") + images(tmp_path / "a.tif"), [picture, picture])


@pytest.mark.parametrize(
    "options",
    [
        {"photometric": "minisblack"},
        {"photometric": "minisblack", "byteorder": ">", "bigtiff": True},
        {"imagej": True},
        # As ImageJ saves a stack of over 4 GB: one page, and the other pictures after it.
        {"imagej": True, "truncate": True},
    ],
)
def test_a_tiff_stack(options, tmp_path):
    pictures = noise(6, 5, 7, dtype=np.uint16)
    tifffile.imwrite(tmp_path / "stack.tif", pictures, **options)
    assert_same(images(tmp_path / "stack.tif"), pictures)


def test_other_layouts_of_tiff(tmp_path):
    picture = noise(5, 7, 3)
    with tifffile.TiffWriter(tmp_path / "a.tif") as tiff:
        tiff.write(np.moveaxis(picture, -1, 0), photometric="rgb", planarconfig="separate")
        tiff.write(picture[:2, :2], subfiletype=1)
        tiff.write(picture[..., 0], photometric="miniswhite")
    assert_same(images(tmp_path), [picture, 255 - picture[..., 0]])


@pytest.mark.parametrize("name", ["cut.png", "cut.jpg", "cut.tif"])
def test_a_damaged_picture_is_named(name, tmp_path):
    Image.fromarray(noise(64, 64)).save(tmp_path / name)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:1500])
    with pytest.raises(SourceError, match=re.escape(f"{name} could not be read")):
        images(tmp_path)


def test_a_stack_that_was_cut_short_is_an_error(tmp_path):
    pictures = [Image.fromarray(picture) for picture in noise(6, 32, 32)]
    pictures[0].save(tmp_path / "a.tif", save_all=True, append_images=pictures[1:])
    whole = (tmp_path / "a.tif").read_bytes()
    with tifffile.TiffFile(tmp_path / "a.tif") as tiff:
        (tmp_path / "a.tif").write_bytes(whole[: tiff.pages[3].offset])
    with pytest.raises(SourceError, match="could not be read"):
        images(tmp_path)


def test_a_video_by_path_or_uri(clip):
    for source in (clip, str(clip), clip.as_uri()):
        times = [(frame.index, frame.time) for frame in frames(source)]
        assert times == [(n, pytest.approx(n / 25)) for n in range(CLIP_FRAMES)]


def test_a_video_that_was_cut_short_is_pointed_out(tmp_path):
    path = tmp_path / "lapse.mkv"
    launch(
        "videotestsrc num-buffers=20 ! video/x-raw,width=64,height=48,framerate=1/5"
        f" ! jpegenc ! matroskamux ! filesink location={path}"
    )
    assert len(images(path)) == 20
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.warns(PipelineWarning, match=r"of 100\.0 s: it may be cut short"):
        assert 5 < len(images(path)) < 15


@pytest.mark.filterwarnings("ignore::cudavision.PipelineWarning")
def test_what_is_no_video(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.mp4"):
        frames(tmp_path / "absent.mp4")
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "text.mp4").write_text("not a video\n" * 100)
    with wave.open(str(tmp_path / "sound.wav"), "w") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(noise(8000))
    for path in [*tmp_path.iterdir(), "nonsense://a"]:
        with pytest.raises(PipelineError):
            images(path)
    with pytest.raises(PipelineError, match=r"no video|Missing decoder: WAV"):
        images(tmp_path / "sound.wav", "queue")
    with pytest.raises(SourceError, match="no pictures"):
        frames(tmp_path)


def test_brackets_in_the_folder_of_a_pattern(tmp_path):
    pictures = noise(2, 4, 4)
    for name, picture in zip(["run [1]", "run 1"], pictures, strict=True):
        (tmp_path / name / "old.png").mkdir(parents=True)
        Image.fromarray(picture).save(tmp_path / name / "a.png")
    assert_same(images(tmp_path / "run [1]/*.png"), pictures[:1])
    assert_same(images((tmp_path / "run [1]").as_uri()), pictures[:1])


def test_an_empty_name_is_not_the_working_folder():
    with pytest.raises(FileNotFoundError, match="empty"):
        frames("")


def test_videos_beside_a_thumbnail_are_pointed_out(tmp_path):
    Image.fromarray(noise(4, 4)).save(tmp_path / "thumbnail.jpg")
    (tmp_path / "a.MP4").touch()
    with pytest.warns(PipelineWarning, match=r"\.mp4 files .* are left out"):
        frames(tmp_path)


def test_decimals_that_spoil_the_order_are_pointed_out(tmp_path):
    for name in ("0.25kN.png", "0.5kN.png"):
        (tmp_path / name).touch()
    with pytest.warns(PipelineWarning, match=r"0\.5kN\.png is taken before 0\.25kN"):
        frames(tmp_path)


@pytest.mark.parametrize("suffix", ["gif", "png", "webp", "btf"])
def test_every_frame_of_an_animation(suffix, tmp_path):
    first, *rest = (Image.new("L", (8, 8), level) for level in (0, 20, 40))
    options = {"format": "TIFF"} if suffix == "btf" else {"lossless": True}
    first.save(tmp_path / f"a.{suffix}", save_all=True, append_images=rest, **options)
    assert [image.max() for image in images(tmp_path / f"a.{suffix}")] == [0, 20, 40]


@pytest.mark.parametrize(
    ("header", "shape"),
    [(b"P5 7 5 4095\n", (5, 7)), (b"P6\n# a camera\n7 5\n65535\n", (5, 7, 3))],
)
def test_deep_netpbm_keeps_its_counts(header, shape, tmp_path):
    picture = noise(*shape, dtype=np.uint16) >> 4
    whole = header + picture.astype(">u2").tobytes()
    (tmp_path / "a.pnm").write_bytes(whole)
    assert_same(images(tmp_path), [picture])
    (tmp_path / "a.pnm").write_bytes(whole[:-9])
    with pytest.raises(SourceError, match="could not be read"):
        images(tmp_path)


def test_grey_with_alpha_is_grey(tmp_path):
    picture = noise(5, 7, 2)
    Image.fromarray(picture).save(tmp_path / "a.tif")
    assert_same(images(tmp_path), [picture[..., 0]])


def test_an_image_of_pillow_gives_its_colours():
    picture = Image.fromarray(noise(5, 7, 3)).quantize(8)
    assert_same(images([picture]), [np.asarray(picture.convert("RGB"))])
