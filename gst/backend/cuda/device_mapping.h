// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <optional>

#include "gst/backend/cuda/compat.h"
#include "gst/backend/cuda/mirror_block.h"
#include "gst/video/video_buffer.h"
#include "kernels/core/cuda.h"

namespace cudavision {

/// An element's stream, and how it takes turns with other streams of the current context.
class WorkStream {
 public:
  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }

  /// Later work here waits for what `other` has queued. Null is the default stream, which stands
  /// for every stream that synchronises with it.
  void follow(cudaStream_t other);
  /// Later work on `other` waits for what is queued here.
  void precede(cudaStream_t other);
  void finish();

 private:
  Stream stream_ = make_stream();
  Event turn_ = make_event();
};

/// A GstCudaMemory mapped for the device. This does not wait for its producer.
class CudaMemoryMap {
 public:
  CudaMemoryMap(GstMemory* memory, GstMapFlags access);
  ~CudaMemoryMap() { gst_memory_unmap(info_.memory, &info_); }
  CudaMemoryMap(const CudaMemoryMap&) = delete;
  CudaMemoryMap& operator=(const CudaMemoryMap&) = delete;

  [[nodiscard]] std::uint8_t* data() const { return info_.data; }
  [[nodiscard]] cudaStream_t stream() const { return stream_of(info_.memory); }

 private:
  GstMapInfo info_{};
};

/// The buffer's memory if it has just one and that is a GstCudaMemory, or else null.
GstCudaMemory* sole_cuda_memory(GstBuffer* buffer);

/// As checked_layout(), but a CUDA frame with no video meta has the layout of its memory.
GstVideoInfo device_layout(const VideoBuffer& picture);

/// A picture in CUDA or mirror memory, ready for kernels on one stream.
class DeviceMapping {
 public:
  enum class Progress { queued, finished };

  /// Whether kernels in `context` can use the picture where it is.
  static bool possible(const VideoBuffer& picture, GstCudaContext* context);

  /// `access` is GST_MAP_READ, or GST_MAP_WRITE to replace the whole picture.
  DeviceMapping(const VideoBuffer& picture, GstMapFlags access, GstCudaContext* context,
                WorkStream& stream);

  [[nodiscard]] const Image& image() const { return image_; }

  /// Call when the kernels are queued. Afterwards other users of the memory wait for its writer.
  Progress hand_over();

 private:
  WorkStream& stream_;
  bool writing_;
  MirrorBlock* block_ = nullptr;
  std::optional<CudaMemoryMap> cuda_map_;
  Image image_;
};

}  // namespace cudavision
