// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/backend/cuda/mirror_block.h"

#include <cstring>

#include "gst/util/debug.h"

namespace cudavision {
namespace {

void trace(const char* action, std::size_t size) {
  GST_CAT_LOG(gst_cuda_vision_memory_debug, "%s %zu bytes", action, size);
}

}  // namespace

MirrorBlock::MirrorBlock(const TransferStreams& transfers, std::size_t size)
    : transfers_(transfers), size_(size) {}

std::uint8_t* MirrorBlock::host() {
  const std::size_t capacity = size_ + host_alignment;
  if (!pinned_) {
    pinned_ = allocate_pinned(capacity);
    // Row padding is never written, and must not carry other data into a file.
    std::memset(pinned_.get(), 0, capacity);
  }
  void* start = pinned_.get();
  std::size_t space = capacity;
  return static_cast<std::uint8_t*>(std::align(host_alignment, size_, start, space));
}

std::uint8_t* MirrorBlock::device(cudaStream_t stream) {
  if (!device_) {
    device_ = allocate_device(size_);
    check(cudaMemsetAsync(device_.get(), 0, size_, stream), "clear GPU memory");
  }
  return device_.get();
}

void MirrorBlock::upload(cudaStream_t reader) {
  trace("upload", size_);
  // An idle reader has no kernels to overlap, and starts sooner after a copy in its own stream.
  cudaStream_t stream = cudaStreamQuery(reader) == cudaSuccess ? reader : transfers_.upload.get();
  wait_for(used_, stream);
  check(cudaMemcpyAsync(device(stream), host(), size_, cudaMemcpyHostToDevice, stream),
        "upload a frame");
  record(written_, stream);
  record(used_, stream);
  if (host_writers_ == 0) {
    current_ = Current::both;
  } else {
    // A writer that keeps its map can change the bytes at any time, unseen.
    check(cudaEventSynchronize(written_.get()), "upload a frame");
  }
}

void MirrorBlock::download() {
  trace("download", size_);
  cudaStream_t stream = transfers_.download.get();
  wait_for(written_, stream);
  check(cudaMemcpyAsync(host(), device_.get(), size_, cudaMemcpyDeviceToHost, stream),
        "download a frame");
  check(cudaStreamSynchronize(stream), "download a frame");
  current_ = Current::both;
}

void MirrorBlock::note_use(cudaStream_t stream) {
  // Chained after the earlier readers, so that one event stands for them all.
  wait_for(used_, stream);
  record(used_, stream);
}

std::uint8_t* MirrorBlock::map_host(bool for_writing) {
  const std::lock_guard lock(mutex_);
  std::uint8_t* bytes = host();
  if (current_ == Current::device) {
    download();
  }
  if (for_writing) {
    check(cudaEventSynchronize(written_.get()), "upload a frame");
    current_ = Current::host;
    ++host_writers_;
  }
  return bytes;
}

void MirrorBlock::unmap_host(bool for_writing) {
  const std::lock_guard lock(mutex_);
  if (for_writing) {
    --host_writers_;
  }
}

std::uint8_t* MirrorBlock::begin_device_read(cudaStream_t stream) {
  const std::lock_guard lock(mutex_);
  if (current_ == Current::host) {
    upload(stream);
  }
  wait_for(written_, stream);
  return device_.get();
}

void MirrorBlock::end_device_read(cudaStream_t stream) {
  const std::lock_guard lock(mutex_);
  note_use(stream);
}

std::uint8_t* MirrorBlock::begin_device_write(cudaStream_t stream) {
  const std::lock_guard lock(mutex_);
  wait_for(used_, stream);
  return device(stream);
}

void MirrorBlock::end_device_write(cudaStream_t stream) {
  const std::lock_guard lock(mutex_);
  record(written_, stream);
  record(used_, stream);
  current_ = Current::device;
}

void MirrorBlock::copy_to(MirrorBlock& target) {
  const std::lock_guard lock(mutex_);
  if (current_ != Current::device) {
    std::memcpy(target.map_host(true), host(), size_);
    target.unmap_host(true);
    return;
  }
  cudaStream_t stream = transfers_.download.get();
  wait_for(written_, stream);
  check(cudaMemcpyAsync(target.begin_device_write(stream), device_.get(), size_,
                        cudaMemcpyDeviceToDevice, stream),
        "copy a frame");
  target.end_device_write(stream);
  note_use(stream);
}

void MirrorBlock::discard() {
  const std::lock_guard lock(mutex_);
  current_ = Current::host;
}

}  // namespace cudavision
