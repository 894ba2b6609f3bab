# SPDX-License-Identifier: LGPL-2.1-or-later
"""Planes reach NumPy, PyTorch and CuPy with no copy, in order, and for as long as they are used."""

import gc
import itertools

import numpy as np
import pytest
from cudavision import frames
from inputs import CLIP_FRAMES, noise

UNCHANGED = "cudamorphology backend={} size=1"
# About 50 ms.
SLEEP_CYCLES = 100_000_000


@pytest.fixture
def torch(gpu):
    return pytest.importorskip("torch")


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


def levels(count, size=(480, 640)):
    return (np.full(size, level, np.uint8) for level in range(count))


def test_on_the_cpu_a_plane_is_the_frames_own_memory():
    [frame] = frames(noise(1, 5, 7), UNCHANGED.format("cpu"))
    plane = frame.planes[0]
    assert plane.__dlpack_device__() == (1, 0)
    tensor = np.from_dlpack(plane)
    assert np.shares_memory(tensor, frame.image)
    assert not np.shares_memory(np.array(plane), frame.image)
    del frame, plane
    list(frames(np.zeros((20, 5, 7), np.uint8), UNCHANGED.format("cpu")))
    np.testing.assert_array_equal(tensor, noise(5, 7))


LAYOUTS = {
    "I420": [(5, 7), (3, 4), (3, 4)],
    "NV12": [(5, 7), (3, 4, 2)],
    "P010_10LE": [(5, 7), (3, 4, 2)],
    "YUY2": [(5, 7, 2)],
    "BGRx": [(5, 7, 4)],
    "GBR": [(5, 7)] * 3,
}


def frame_in(form, backend):
    chain = f"videoconvert ! video/x-raw,format={form} ! {UNCHANGED.format(backend)}"
    return next(frames(noise(1, 5, 7, 3), chain))


@pytest.mark.parametrize("form", LAYOUTS)
def test_planes_are_as_stored(form, backend):
    planes = [np.asarray(plane) for plane in frame_in(form, backend).planes]
    assert [plane.shape for plane in planes] == LAYOUTS[form]
    if form == "GBR":
        np.testing.assert_array_equal(np.dstack(planes), noise(5, 7, 3)[..., [1, 2, 0]])


def test_packed_bits_are_refused():
    with pytest.raises(BufferError, match="v210"):
        np.from_dlpack(frame_in("v210", "cpu").planes[0])


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("shape", [(33, 385), (33, 385, 3)])
def test_both_libraries_get_the_same_gpu_memory(shape, dtype, torch, cupy):
    pictures = noise(3, *shape, dtype=dtype)
    for frame in frames(pictures, UNCHANGED.format("cuda")):
        tensor, array = torch.from_dlpack(frame.planes[0]), cupy.from_dlpack(frame.planes[0])
        assert tensor.is_cuda
        assert tensor.data_ptr() == array.data.ptr
        expected = np.asarray(frame.planes[0])
        np.testing.assert_array_equal(frame.image, pictures[frame.index])
        np.testing.assert_array_equal(tensor.to(torch.int32).cpu(), expected)
        np.testing.assert_array_equal((array + 0).get(), expected)
        np.testing.assert_array_equal(np.from_dlpack(frame.planes[0], device="cpu"), expected)


@pytest.mark.parametrize("form", LAYOUTS)
def test_every_plane_on_the_gpu(form, cupy):
    for ours, cpus in zip(frame_in(form, "cuda").planes, frame_in(form, "cpu").planes, strict=True):
        # The last pixel of an odd YUY2 row has half a pair of chroma samples.
        np.testing.assert_array_equal(cupy.from_dlpack(ours).get()[:, :3], np.asarray(cpus)[:, :3])


def test_the_plugin_works_in_the_libraries_context(cupy):
    driver = pytest.importorskip("cuda.bindings.driver")
    frame = next(frames(levels(1), UNCHANGED.format("cuda")))
    address = cupy.from_dlpack(frame.planes[0]).data.ptr
    owner = driver.CUpointer_attribute.CU_POINTER_ATTRIBUTE_CONTEXT
    ours, theirs = (
        int(driver.cuPointerGetAttribute(owner, one)[1]) for one in (address, cupy.ones(1).data.ptr)
    )
    assert ours == theirs != 0


def test_nothing_is_downloaded_or_copied(torch, clip):
    chain = "cudathreshold backend=cuda ! cudabilateral backend=cuda"
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        tensors = [torch.from_dlpack(frame.planes[0]) for frame in frames(levels(5), chain)]
    copies = [event.name.split()[1] for event in profile.events() if "Memcpy " in event.name]
    assert copies.count("HtoD") >= len(tensors) == 5
    assert set(copies) == {"HtoD"}
    assert sum(torch.from_dlpack(f.planes[0]).is_cuda for f in frames(clip, chain)) == CLIP_FRAMES


def test_any_stream_sees_the_finished_picture(torch):
    # Slow enough to be under way when its frame arrives. A flat picture stays as it is.
    chain = "cudabilateral backend=cuda radius=32 sigma-space=20"
    side = torch.cuda.Stream()
    for frame in frames(levels(12, (2160, 3840)), chain):
        with torch.cuda.stream(side):
            tensor = torch.from_dlpack(frame.planes[0])
            assert (tensor.min().item(), tensor.max().item()) == (frame.index, frame.index)


def test_queued_reads_end_before_the_memory_is_used_again(torch):
    side, sums = torch.cuda.Stream(), []
    for frame in frames(levels(40), UNCHANGED.format("cuda")):
        tensor = torch.from_dlpack(frame.planes[0])
        # Not the stream that took the plane.
        with torch.cuda.stream(side):
            torch.cuda._sleep(SLEEP_CYCLES // 10)
            sums.append(tensor.max())
    torch.cuda.synchronize()
    assert [one.item() for one in sums] == list(range(40))


def test_a_tensor_outlives_its_frame_pipeline_and_stream(cupy):
    arrays = []
    for frame in frames(levels(60), UNCHANGED.format("cuda")):
        if frame.index % 3 == 0:
            with cupy.cuda.Stream(non_blocking=True):
                arrays.append(cupy.from_dlpack(frame.planes[0]))
    del frame
    gc.collect()
    list(frames(levels(60), UNCHANGED.format("cuda")))
    assert [(int(a.min()), int(a.max())) for a in arrays] == [(n, n) for n in range(0, 60, 3)]


def test_dropped_tensors_give_their_memory_back(torch):
    pictures = itertools.repeat(noise(64, 64), 300)
    chain = UNCHANGED.format("cuda")
    addresses = {torch.from_dlpack(frame.planes[0]).data_ptr() for frame in frames(pictures, chain)}
    assert len(addresses) < 16
