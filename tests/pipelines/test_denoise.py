# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudadenoise against the clean frames, a float64 Wiener filter and OpenCV's NL-means."""

import cv2
import numpy as np
import pytest
from launch import filter_array
from scipy import fft, ndimage

WIDTH, HEIGHT = 128, 96


@pytest.fixture
def denoise(backend, tmp_path):
    def run(clip, settings=""):
        depth = "gray8" if clip.itemsize == 1 else "gray16-le"
        element = f"cudadenoise backend={backend} {settings}"
        return filter_array(element, clip, depth, tmp_path, size=clip.shape[1:]).astype(float)

    return run


def landscape(seed):
    """Smooth shapes with edges and fine texture, from about 40 to 220."""
    random = np.random.default_rng(seed)
    fields = [ndimage.gaussian_filter(random.normal(size=(200, 400)), s) for s in (14, 8, 1.5)]
    shade, shapes, texture = (field / field.std() for field in fields)
    return 115 + 20 * shade + (shapes > 0) * (30 + 6 * texture)


def pan(frames, speed, seed=1):
    scene = landscape(seed)
    shifts = [(-n * speed / 3, -n * speed) for n in range(frames)]
    return np.array([ndimage.shift(scene, shift)[:HEIGHT, :WIDTH] for shift in shifts])


def with_noise(clip, deviation, dtype=np.uint8):
    noisy = clip + deviation * np.random.default_rng(2).standard_normal(clip.shape)
    return noisy.round().clip(0, np.iinfo(dtype).max).astype(dtype)


def rms(error):
    return np.sqrt(np.mean(np.square(error)))


def psnr(result, truth):
    return 20 * np.log10(255 / max(rms(result - truth), 0.01))


def wiener(frame, deviation):
    """One pass of the spatial filter, with exact reciprocals."""
    padded = np.pad(frame.astype(float), 4, "symmetric")
    patches = np.lib.stride_tricks.sliding_window_view(padded, (8, 8))[::4, ::4]
    spectra = fft.dctn(patches, axes=(2, 3), norm="ortho")
    power = 0.8 * (spectra / deviation) ** 2
    power[..., 0, 0] = 0
    texture = 1 - 1 / np.maximum(power.sum((2, 3), keepdims=True) / 63, 1)
    power[..., 0, 0] = power[..., 0, 1]
    for axis in (2, 3):
        power = ndimage.convolve1d(power, [0.25, 0.5, 0.25], axis, mode="nearest")
    noise = spectra / np.maximum(power + texture - 0.8, 1)
    noise[..., 0, 0] = 0
    window = np.array([0.3, 0.45, 0.55, 0.7, 0.7, 0.55, 0.45, 0.3])
    removed = fft.idctn(noise, axes=(2, 3), norm="ortho") * np.outer(window, window)
    for y, x in np.ndindex(removed.shape[:2]):
        padded[4 * y : 4 * y + 8, 4 * x : 4 * x + 8] -= removed[y, x]
    return padded[4:-4, 4:-4]


def test_a_frame_alone_gets_the_wiener_filter(denoise):
    noisy = with_noise(pan(1, 0), 10)
    fine = wiener(noisy[0], 10)
    half = cv2.resize(fine, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    expected = fine + cv2.resize(wiener(half, 10 * 0.12**0.5) - half, (WIDTH, HEIGHT))
    difference = denoise(noisy, "noise=10")[0] - expected
    assert rms(difference) < 0.55
    assert abs(difference).max() < 2.5


@pytest.mark.parametrize(("deviation", "speed"), [(2, 1.3), (10, 0), (10, 12.6), (25, 4.4)])
def test_beats_the_best_nl_means(denoise, deviation, speed):
    clean = pan(10, speed)
    noisy = with_noise(clean, deviation)
    peers = (
        cv2.fastNlMeansDenoisingMulti(list(noisy), 7, 5, None, share * deviation, 5, 11)
        for share in (0.6, 0.8, 1, 1.3)
    )
    assert psnr(denoise(noisy)[7], clean[7]) > max(psnr(peer, clean[7]) for peer in peers) + 0.4


@pytest.mark.parametrize("lookahead", [0, 2])
def test_repeated_frames_are_as_clean_as_new_ones(denoise, lookahead):
    clean = pan(8, 1.3)
    noisy = with_noise(clean, 10)
    result = denoise(noisy.repeat(3, 0), f"lookahead={lookahead}")[18:]
    once = psnr(denoise(noisy)[6:], clean[6:])
    for repeat in range(3):
        assert psnr(result[repeat::3], clean[6:]) > once - 0.7


def test_a_small_thing_moves_on_through_repeats(denoise):
    noisy = with_noise(pan(6, 0), 5).repeat([1, 1, 1, 1, 1, 5], 0)
    for n in range(6, 10):
        noisy[n, 40:46, 8 * n : 8 * n + 6] = 250
    result = denoise(noisy)
    assert abs(result - noisy)[6:, 40:46].max() < 30


def test_noise_that_grows_with_brightness_is_measured_at_each(denoise):
    # A lamp in a dark picture.
    clean = pan(8, 0) / 8 + np.where(np.arange(WIDTH) < 96, 0, 180)
    noisy = with_noise(clean, np.sqrt(clean))
    measured = denoise(noisy)
    for part in (np.s_[-1, :, :88], np.s_[-1, :, 104:]):
        truth = np.sqrt(clean[part].mean())
        told = denoise(noisy, f"noise={truth}")
        assert rms((measured - clean)[part]) < 1.1 * rms((told - clean)[part])


def test_a_few_counts_of_sixteen_bits_are_cleaned_as_bytes_are(denoise):
    clean = pan(8, 2.5) / 2
    noisy = with_noise(clean, 4)
    in_bytes = rms(denoise(noisy)[-1] - clean[-1])
    for offset in (8000, 65000):
        assert (
            rms(denoise(noisy.astype(np.uint16) + offset)[-1] - offset - clean[-1]) < 1.1 * in_bytes
        )


@pytest.mark.parametrize("lookahead", [0, 3])
def test_nothing_shows_through_a_cut(denoise, lookahead):
    clean = np.concatenate([pan(6, 0), pan(6, 0, seed=5)])
    noisy = with_noise(clean, 12)
    settings = f"lookahead={lookahead}"
    joined = denoise(noisy, settings)
    apart = np.concatenate([denoise(shot, settings) for shot in np.split(noisy, 2)])
    for frame in (5, 6, 7):
        assert rms(joined[frame] - clean[frame]) < 1.05 * rms(apart[frame] - clean[frame])


@pytest.mark.parametrize(("side", "contrast"), [(3, 60), (10, -25), (20, 12)])
def test_a_thing_that_moves_leaves_no_ghost(denoise, side, contrast):
    scene = pan(12, 0)
    clean = scene.copy()
    places = [np.s_[37 : 37 + side, x : x + side] for x in 5 + (side + 3) * np.arange(4)]
    for frame, place in zip(clean[8:], places, strict=True):
        frame[place] += contrast
    # The same noise without the thing shows what the thing alone did.
    seen = (denoise(with_noise(clean, 8)) - denoise(with_noise(scene, 8))) / contrast
    assert np.mean([seen[8 + n][places[n]] for n in range(4)]) > 0.75
    assert abs(np.mean([seen[9 + n][places[n]] for n in range(3)])) < 0.15


@pytest.mark.parametrize("speed", [0, 3.4])
def test_clean_video_stays(denoise, speed):
    clean = with_noise(pan(6, speed), 0)
    assert min(map(psnr, denoise(clean), clean)) > 48


@pytest.mark.parametrize(("name", "least"), [("highway", 35), ("room", 44), ("cockatoo", 39)])
def test_real_clips_in_low_light_and_clean(denoise, data, name, least):
    strip = cv2.imread(str(data(f"denoise/{name}.png")), cv2.IMREAD_GRAYSCALE)
    clean = strip.reshape(24, 240, -1)[:18]
    noisy = with_noise(clean, np.sqrt(np.maximum(clean - 16.0, 0) + 36))
    assert psnr(denoise(noisy)[14:], clean[14:]) > least
    assert min(map(psnr, denoise(clean[:6]), clean)) > 42
