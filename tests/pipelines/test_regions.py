# SPDX-License-Identifier: LGPL-2.1-or-later
"""`region` and `region-image`, seen through the points that cudanormxcorr finds."""

import cv2
import numpy as np
import pytest
from launch import launch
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
