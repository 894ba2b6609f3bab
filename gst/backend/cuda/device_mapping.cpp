// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/backend/cuda/device_mapping.h"

#include <algorithm>

#include "gst/backend/cuda/mirror_allocator.h"

namespace cudavision {
namespace {

GstMemory* sole_memory(GstBuffer* buffer) {
  return gst_buffer_n_memory(buffer) == 1 ? gst_buffer_peek_memory(buffer, 0) : nullptr;
}

/// The GPU cannot load a 16-bit sample from an odd address.
bool samples_aligned(const GstVideoInfo& layout, const GstMemory* memory) {
  for (unsigned plane = 0; layout.finfo->depth[0] > 8 && plane < layout.finfo->n_planes; ++plane) {
    if ((memory->offset + layout.offset[plane]) % 2 != 0 || layout.stride[plane] % 2 != 0) {
      return false;
    }
  }
  return true;
}

}  // namespace

void WorkStream::follow(cudaStream_t other) {
  // Recording on the default stream holds up every other one, so it is done only when needed.
  if (cudaStreamQuery(other) != cudaSuccess) {
    record(turn_, other);
    wait_for(turn_, get());
  }
}

void WorkStream::precede(cudaStream_t other) {
  record(turn_, get());
  wait_for(turn_, other);
}

void WorkStream::finish() { check(cudaStreamSynchronize(get()), "process a frame on the GPU"); }

CudaMemoryMap::CudaMemoryMap(GstMemory* memory, GstMapFlags access) {
  if (!gst_memory_map(memory, &info_, static_cast<GstMapFlags>(access | GST_MAP_CUDA))) {
    throw Error(Error::Kind::input, "Could not map a frame in CUDA memory");
  }
}

GstCudaMemory* sole_cuda_memory(GstBuffer* buffer) {
  GstMemory* memory = sole_memory(buffer);
  return gst_is_cuda_memory(memory) ? GST_CUDA_MEMORY_CAST(memory) : nullptr;
}

GstVideoInfo device_layout(const VideoBuffer& picture) {
  GstVideoInfo info = picture.info;
  const GstCudaMemory* memory = sole_cuda_memory(picture.buffer);
  if (memory != nullptr && memory->info.finfo == info.finfo && memory->info.width >= info.width &&
      memory->info.height >= info.height) {
    std::ranges::copy(memory->info.offset, info.offset);
    std::ranges::copy(memory->info.stride, info.stride);
  }
  return checked_layout({picture.buffer, info});
}

bool DeviceMapping::possible(const VideoBuffer& picture, GstCudaContext* context) {
  GstMemory* memory = sole_memory(picture.buffer);
  if (memory == nullptr || !samples_aligned(device_layout(picture), memory)) {
    return false;
  }
  return gst_is_cuda_memory(memory) ? GST_CUDA_MEMORY_CAST(memory)->context == context
                                    : mirror_block_of(memory, context) != nullptr;
}

DeviceMapping::DeviceMapping(const VideoBuffer& picture, GstMapFlags access,
                             GstCudaContext* context, WorkStream& stream)
    : stream_(stream), writing_(access == GST_MAP_WRITE) {
  const GstVideoInfo layout = device_layout(picture);
  GstMemory* memory = sole_memory(picture.buffer);
  block_ = mirror_block_of(memory, context);
  if (block_ != nullptr) {
    std::uint8_t* bytes = writing_ ? block_->begin_device_write(stream.get())
                                   : block_->begin_device_read(stream.get());
    image_ = view_of(layout, bytes + memory->offset);
  } else {
    const CudaMemoryMap& map = cuda_map_.emplace(memory, access);
    stream.follow(map.stream());
    image_ = view_of(layout, map.data());
  }
}

DeviceMapping::Progress DeviceMapping::hand_over() {
  if (cuda_map_ && writing_) {
    if (cuda_map_->stream() == nullptr) {
      stream_.finish();
      return Progress::finished;
    }
    stream_.precede(cuda_map_->stream());
  } else if (writing_) {
    block_->end_device_write(stream_.get());
  } else if (block_ != nullptr) {
    block_->end_device_read(stream_.get());
  }
  return Progress::queued;
}

}  // namespace cudavision
