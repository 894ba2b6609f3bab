# SPDX-License-Identifier: LGPL-2.1-or-later
"""cudabackground under changing light, against where the objects were drawn."""

import cv2
import numpy as np
import pytest
from launch import filter_array

HEIGHT, WIDTH = 48, 96
FRAMES, CHANGE = 80, 60
STEP = np.arange(FRAMES) >= CHANGE
RAMP = np.clip((np.arange(FRAMES) - 20) / 59, 0, 1)
STEADY = np.zeros(FRAMES)
# The gain less 1, and the offset, in each frame.
LIGHTS = {
    "brighter": (0.15 * STEP, STEADY),
    "into clipping": (0.6 * STEP, STEADY),
    "out of clipping": (0.6 * ~STEP, STEADY),
    "darker": (-0.4 * STEP, STEADY),
    "lifted": (STEADY, 35 * STEP),
    "more contrast": (0.3 * STEP, -45 * STEP),
    "dawn": (0.7 * RAMP, STEADY),
    "dusk": (0.4 - RAMP, STEADY),
    "flicker": (0.15 * np.sin(2 * np.arange(FRAMES)), STEADY),
}
ENCODERS = {
    "gray8": lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY),
    "i420": lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420),
    "rgb": lambda rgb: rgb,
}


def masks_of(element, frames, video_format, folder):
    encoded = np.stack([ENCODERS[video_format](frame) for frame in frames])
    height, width = frames.shape[1:3]
    output = filter_array(element, encoded, video_format, folder, size=(height, width))
    return (output[..., 0] if video_format == "rgb" else output[:, :height]) > 127


def film(scenes, light, random, noise=2):
    """A camera clips each channel by itself."""
    gain, offset = (np.reshape(part, (-1, 1, 1, 1)) for part in light)
    exposed = scenes * (1 + gain) + offset + random.normal(0, noise, (*scenes.shape[:3], 1))
    return np.clip(exposed, 0, 255).round().astype(np.uint8)


def texture(random, low, high):
    grey = random.uniform(low, high, (HEIGHT // 8, WIDTH // 8, 1))
    return cv2.resize(grey * random.uniform(0.8, 1.2, (*grey.shape[:2], 3)), (WIDTH, HEIGHT))


def with_lorry(background, lorry, columns):
    """The scenes, and where the lorry is: it covers so many columns of each."""
    covered = np.broadcast_to(np.arange(WIDTH) < columns[:, None, None], (FRAMES, HEIGHT, WIDTH))
    return np.where(covered[..., None], lorry, background), covered


def assert_shows_just(covered, masks):
    for mask, truth in zip(masks[10:], covered[10:], strict=True):
        assert mask[~truth].mean() < 0.02
        assert mask[truth].sum() >= 0.98 * truth.sum()


@pytest.mark.parametrize(
    ("light", "video_format"),
    [(light, "gray8") for light in LIGHTS]
    + [
        (light, f)
        for light in ("into clipping", "out of clipping", "dusk")
        for f in ("i420", "rgb")
    ],
)
def test_holds_while_a_lorry_covers_most_of_the_picture(backend, light, video_format, tmp_path):
    random = np.random.default_rng([list(LIGHTS).index(light), list(ENCODERS).index(video_format)])
    columns = np.clip(np.arange(FRAMES) - CHANGE + 3, 0, 4) * WIDTH // 6
    scenes, covered = with_lorry(texture(random, 100, 200), texture(random, 40, 60), columns)
    element = f"cudabackground backend={backend} lighting=adapt keep-still=60"
    frames = film(scenes, LIGHTS[light], random)
    assert_shows_just(covered, masks_of(element, frames, video_format, tmp_path))


def test_15_percent_more_light_turns_a_fixed_mask_on_and_no_adapted_one(backend, tmp_path):
    random = np.random.default_rng(1)
    scenes = np.stack([texture(random, 30, 230)] * FRAMES)
    frames = film(scenes, LIGHTS["brighter"], random)
    fixed, adapted = (
        masks_of(f"cudabackground backend={backend} lighting={lighting}", frames, "gray8", tmp_path)
        for lighting in ("fixed", "adapt")
    )
    assert fixed[CHANGE : CHANGE + 10].mean() > 0.5
    assert adapted.mean(axis=(1, 2)).max() < 0.002
    assert np.array_equal(adapted[:CHANGE], fixed[:CHANGE])


@pytest.mark.parametrize(("belt", "box"), [(100, 140), (15, 120), (240, 120), (100, 255), (90, 0)])
def test_a_plain_box_that_appears_on_a_plain_belt_is_no_change_of_light(
    backend, belt, box, tmp_path
):
    columns = (np.arange(FRAMES) >= FRAMES - 8) * WIDTH * 7 // 10
    scenes, covered = with_lorry(np.full(3, belt), np.full(3, box), columns)
    frames = film(scenes, (STEADY, STEADY), np.random.default_rng(2))
    element = f"cudabackground backend={backend} lighting=adapt"
    assert_shows_just(covered, masks_of(element, frames, "gray8", tmp_path))


@pytest.mark.parametrize("scales_noise", [False, True])
@pytest.mark.parametrize("gain", [0.5, 2])
def test_follows_the_noise_of_a_lamp_and_of_an_amplifier(backend, gain, scales_noise, tmp_path):
    random = np.random.default_rng(3)
    scenes = np.stack([texture(random, 50, 100)] * FRAMES)
    noise = 3.5 * np.where(STEP & scales_noise, gain, 1).reshape(-1, 1, 1, 1)
    frames = film(scenes, ((gain - 1) * STEP, STEADY), random, noise)
    element = f"cudabackground backend={backend} lighting=adapt"
    assert masks_of(element, frames, "gray8", tmp_path)[CHANGE:].mean() < 0.01


def test_takes_out_a_real_cameras_exposure(backend, data, tmp_path):
    clip = cv2.VideoCapture(str(data("video/car-detection.mp4")))
    frames = np.stack([cv2.resize(clip.read()[1], (192, 108)) for _ in range(130)])
    fixed, adapted = (
        masks_of(f"cudabackground backend={backend} lighting={lighting}", frames, "gray8", tmp_path)
        for lighting in ("fixed", "adapt")
    )
    # A white car drives up the middle, and the camera darkens the whole road.
    roadside = np.s_[:, :, 140:]
    assert fixed[roadside].mean(axis=(1, 2)).max() > 0.9
    assert adapted[roadside].mean(axis=(1, 2)).max() < 0.05
    assert adapted.mean(axis=(1, 2)).max() > 0.1
