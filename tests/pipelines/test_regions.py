# SPDX-License-Identifier: LGPL-2.1-or-later
"""`region` and `region-image`, seen through masks, histograms and cudanormxcorr's points."""

import cv2
import numpy as np
import pytest
from launch import analyse_grey, filter_array, launch
from scipy import ndimage
from specimens import Camera, Paint, errors_of, measure, pair

OUTLINE = np.array([[20.3, 14.1], [170.2, 22.6], [181.4, 140.3], [96.1, 118.2], [11.7, 146.9]])
HOLE = np.array([[70.4, 50.2], [120.1, 44.7], [101.6, 90.3]])


def listed(polygon, separator=","):
    return separator.join(map(str, polygon.flat))


def is_inside(places, *polygons):
    contours = [polygon.astype(np.float32) for polygon in polygons]
    counts = [sum(cv2.pointPolygonTest(c, place, False) > 0 for c in contours) for place in places]
    return np.array(counts) % 2 == 1


@pytest.fixture
def first_frame(backend, tmp_path):
    frame = Camera(1, (192, 160)).shoot(Paint(1)(Camera(1, (192, 160)).pixels))

    def points(settings):
        return measure(f"backend={backend} grid-step=4 {settings}", [frame], tmp_path)[0]

    return points


@pytest.mark.parametrize(
    ("text", "polygons"),
    [
        (f"{listed(OUTLINE)}\n{listed(HOLE)}\n", [OUTLINE, HOLE]),
        (f"\ufeff# Plate\r\n{listed(OUTLINE, ' ')}\r\n\r\n{listed(HOLE, ';')}", [OUTLINE, HOLE]),
        ("x,y\n" + "".join(f"{x},{y}\n" for x, y in OUTLINE), [OUTLINE]),
        ("n\tY\tX\n" + "".join(f"1\t{y}\t{x}\n" for x, y in OUTLINE), [OUTLINE]),
    ],
    ids=["a polygon a line", "as an editor saves it", "a corner a line", "named columns"],
)
def test_polygons_as_opencv(first_frame, text, polygons, tmp_path):
    (tmp_path / "region.csv").write_bytes(text.encode())
    points = first_frame(f'region="@{tmp_path}/region.csv"')
    assert np.array_equal(points["found"], is_inside(pair(points, "x", "y"), *polygons))


@pytest.mark.parametrize("name", ["mask.png", "mask.jpg", "mask.bmp"])
def test_a_pixel_must_be_inside_both(first_frame, name, tmp_path):
    picture = np.full((160, 192), 230, np.uint8)
    picture[:, 98:] = 90
    cv2.imwrite(str(tmp_path / name), picture)
    points = first_frame(f'region={listed(OUTLINE)} region-image="{tmp_path}/{name}"')
    expected = is_inside(pair(points, "x", "y"), OUTLINE) & (points["x"] < 98)
    assert np.array_equal(points["found"], expected)


def test_strain_does_not_reach_across_a_slit(backend, tmp_path):
    camera, paint = Camera(3, (256, 160)), Paint(3)

    def move(places):
        return places + np.where(places[..., :1] < 124, [0, 3], [0, -3])

    frames = [camera.shoot(paint(places)) for places in (camera.pixels, move(camera.pixels))]
    region = "0,0,121,0,121,160,0,160;127,0,256,0,256,160,127,160"
    settings = f"backend={backend} roi=0,8,256,144 grid-step=8 region={region}"
    points = measure(settings, frames, tmp_path)[1]
    assert errors_of(points, lambda places: 2 * places - move(places)).max() < 0.05
    assert np.abs(points["exy"]).max() < 0.002


@pytest.fixture(scope="module")
def plate():
    """Which pixels of a frame of 192x160 lie in the outline but not in the hole."""
    places = [(x, y) for y in range(160) for x in range(192)]
    return is_inside(places, OUTLINE, HOLE).reshape(160, 192)


PLATE = f"region={listed(OUTLINE)};{listed(HOLE)}"


def test_otsu_equals_opencv_on_the_inside(backend, plate, tmp_path):
    pixels = np.random.default_rng(1).integers(100, 256, plate.shape, np.uint8) * plate
    level = cv2.threshold(pixels[plate], 0, 255, cv2.THRESH_OTSU)[0]
    element = f"cudathreshold backend={backend} method=otsu invert=true {PLATE}"
    mask = filter_array(element, pixels, "gray8", tmp_path)
    assert np.array_equal(mask > 0, plate & (pixels <= level))


@pytest.mark.parametrize(("roi", "count"), [("", 1), ("roi=0,40,192,80", 3)])
def test_black_bars_spoil_otsu_unless_left_out(backend, roi, count, tmp_path):
    pixels = np.zeros((160, 192), np.uint8)
    pixels[40:120] = 150
    for x in (40, 96, 152):
        cv2.circle(pixels, (x, 80), 15, 220, cv2.FILLED)
    element = f"cudathreshold backend={backend} method=otsu {roi}"
    assert ndimage.label(filter_array(element, pixels, "gray8", tmp_path))[1] == count


def test_a_histogram_equals_opencv_on_the_inside(backend, plate, tmp_path):
    pixels = np.random.default_rng(2).integers(9, 200, plate.shape, np.uint8)
    pixels[~plate] = 255
    table = analyse_grey(f"cudahistogram backend={backend} {PLATE}", [pixels], tmp_path)
    row = np.loadtxt(table, delimiter=",", skiprows=1)
    inside = pixels[plate]
    expected = [inside.size, inside.min(), inside.max(), inside.sum(), inside.mean(), inside.std()]
    assert row[2:8] == pytest.approx(expected, rel=1e-13)
    counts = cv2.calcHist([pixels], [0], plate.astype(np.uint8), [256], [0, 256])
    assert np.array_equal(row[8:], counts.ravel())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("region=0,0,9,0,0,9", "No point lies inside the region"),
        ("region=0,0,9,0", "three corners or more"),
        ("region-image={}/small.png", "is 32x24, but the frame is 320x240"),
        ("region-image={}/black.png", "is brighter than half"),
        ("region-image={}/none.png", "none.png"),
    ],
)
def test_says_what_is_wrong(settings, message, tmp_path):
    cv2.imwrite(str(tmp_path / "small.png"), np.full((24, 32), 255, np.uint8))
    cv2.imwrite(str(tmp_path / "black.png"), np.zeros((240, 320), np.uint8))
    process = launch(
        "videotestsrc num-buffers=1 ! cudanormxcorr", settings.format(tmp_path), "! fakesink"
    )
    assert process.returncode != 0
    assert message in process.stdout
