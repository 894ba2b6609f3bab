# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudawarp against OpenCV, which places samples only to 1/32 of a pixel, and SciPy."""

import cv2
import numpy as np
import pytest
from launch import flat_output, launch
from scipy import ndimage

WIDTH, HEIGHT = 200, 144
TILT = np.array([[1.05, 0.2, -9.3], [-0.1, 0.95, 12.7], [0.0003, -0.0005, 1]])
FLAGS = {"linear": cv2.INTER_LINEAR, "cubic": cv2.INTER_CUBIC}


def texture(channels=3, blur=2):
    noise = np.random.default_rng(1).random((HEIGHT, WIDTH, channels), np.float32)
    smooth = cv2.GaussianBlur(noise, (0, 0), blur)
    return cv2.normalize(smooth, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def listed(numbers):
    return ",".join(map(str, np.ravel(numbers)))


@pytest.fixture
def warp(backend, tmp_path):
    def run(settings, pixels, size=(WIDTH, HEIGHT)):
        element = f"cudawarp backend={backend} width={size[0]} height={size[1]} {settings}"
        grey = "gray8" if pixels.itemsize == 1 else "gray16-le"
        output = flat_output(element, pixels, "bgr" if pixels.ndim == 3 else grey, tmp_path)
        return output.reshape(size[::-1] + pixels.shape[2:])

    return run


def assert_like_opencv(ours, theirs):
    difference = np.abs(ours.astype(int) - theirs)
    # The step to the fill is steep enough for 1/64 of a pixel to show.
    assert difference.max() <= 5
    assert (difference > 1).mean() < 0.005


@pytest.mark.parametrize("interpolation", FLAGS)
def test_a_matrix_equals_warp_perspective(warp, interpolation):
    expected = cv2.warpPerspective(
        texture(), TILT, (240, 120), flags=FLAGS[interpolation], borderValue=(99,) * 3
    )
    settings = f"matrix={listed(-3 * TILT)} interpolation={interpolation} fill=99"
    assert_like_opencv(warp(settings, texture(), (240, 120)), expected)


def test_nearest_equals_warp_perspective(warp):
    expected = cv2.warpPerspective(texture(), TILT, (WIDTH, HEIGHT), flags=cv2.INTER_NEAREST)
    ours = warp(f"matrix={listed(TILT)} interpolation=nearest", texture())
    assert (ours != expected).mean() < 0.0005


def test_16_bits_equal_scipy(warp):
    pixels = np.random.default_rng(2).integers(0, 65536, (HEIGHT, WIDTH), np.uint16)
    y, x = np.indices(pixels.shape)
    u, v, w = np.tensordot(np.linalg.inv(TILT), [x, y, np.ones_like(x)], 1)
    expected = ndimage.map_coordinates(pixels, [v / w, u / w], float, 1, "grid-constant")
    assert np.abs(warp(f"matrix={listed(TILT)}", pixels) - expected).max() < 1.5


def test_lens_quad_and_turn_are_one_resampling(warp):
    camera = np.array([[180, 0, 96.5], [0, 175, 70.2], [0, 0, 1]])
    distortion = np.array([-0.25, 0.08, 0.004, -0.003, -0.01])
    quad = np.float32([[20, 12], [185, 20], [175, 130], [12, 125]])
    corners = np.float32([[0, 0], [219, 0], [219, 159], [0, 159]])
    turn = np.vstack([cv2.getRotationMatrix2D((109.5, 79.5), -12, 1), [0, 0, 1]])
    after = turn @ cv2.getPerspectiveTransform(quad, corners) @ camera
    maps = cv2.initUndistortRectifyMap(camera, distortion, after, np.eye(3), (220, 160), cv2.CV_32F)
    settings = f"camera=180,175,96.5,70.2 distortion={listed(distortion)}"
    assert_like_opencv(warp(settings, texture()), cv2.undistort(texture(), camera, distortion))
    assert_like_opencv(
        warp(f"{settings} quad={listed(quad)} rotate=12", texture(), (220, 160)),
        cv2.remap(texture(), *maps, cv2.INTER_LINEAR),
    )


@pytest.mark.parametrize(
    ("size", "interpolation", "flags", "tolerance"),
    [
        ((452, 301), "linear", cv2.INTER_LINEAR, 1),
        ((452, 301), "cubic", cv2.INTER_CUBIC, 1),
        ((40, 48), "linear", cv2.INTER_AREA, 1),
        ((76, 53), "linear", cv2.INTER_AREA, 2),
    ],
)
def test_a_size_alone_equals_resize(warp, size, interpolation, flags, tolerance):
    ours = warp(f"interpolation={interpolation}", texture(), size)
    theirs = cv2.resize(texture(), size, interpolation=flags)
    assert np.abs(ours.astype(int) - theirs).max() <= tolerance


@pytest.mark.parametrize("settings", ["", "rotate=30", "interpolation=cubic"])
@pytest.mark.parametrize("size", [(76, 55), (44, 31), (12, 9)])
def test_shrinking_aliases_no_more_than_opencvs_area(warp, size, settings):
    y, x = np.indices((HEIGHT, WIDTH))
    stripes = np.uint8(128 + 100 * np.sin(2.4 * x + 0.3 * y))
    middle = np.s_[size[1] // 3 : -size[1] // 3, size[0] // 3 : -size[0] // 3]
    theirs = cv2.resize(stripes, size, interpolation=cv2.INTER_AREA)
    assert warp(settings, stripes, size)[middle].std() < theirs.std() + 4


def test_lists_come_from_files_as_numpy_and_spreadsheets_save_them(warp, tmp_path):
    np.savetxt(tmp_path / "matrix.txt", TILT, header="homography")
    (tmp_path / "camera.csv").write_text("\ufeffcx;cy;fx;fy\r\n96,5;70;180;175\r\n")
    np.savetxt(tmp_path / "distortion.txt", [-0.25, 0.08, 0, 0, 0.01])
    (tmp_path / "quad.csv").write_text("x,y\n20,12\n185,20\n175,130\n12,125\n")
    for typed, filed in (
        (f"matrix={listed(TILT)}", "matrix=@{0}/matrix.txt"),
        ("quad=20,12;185,20;175,130;12,125", "quad=@{0}/quad.csv"),
        (
            "camera=180,175,96.5,70 distortion=-0.25,0.08,0,0,0.01",
            "camera=@{0}/camera.csv distortion=@{0}/distortion.txt",
        ),
    ):
        assert np.array_equal(warp(filed.format(tmp_path), texture()), warp(typed, texture()))


def test_a_longer_model_of_distortion_is_refused():
    process = launch("cudawarp camera=9,9,5,5 distortion=1,2,3,4,5,6,7,8")
    assert process.returncode != 0
    assert "after k3 are not supported" in process.stdout
