// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <cstdint>
#include <mutex>

#include "kernels/core/cuda.h"

namespace cudavision {

/// Transfers have streams of their own, so that they can overlap kernels and each other.
struct TransferStreams {
  Stream upload = make_stream();
  Stream download = make_stream();
};

/// Bytes with a copy in pinned host memory and one on the device. Each copy is allocated when it is
/// first needed, and brought up to date only when it is used while stale. Any thread may call, with
/// the context current.
class MirrorBlock {
 public:
  static constexpr std::size_t host_alignment = 4096;

  MirrorBlock(const TransferStreams& transfers, std::size_t size);

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Blocks until the host copy is up to date and, for writing, until no upload reads it.
  std::uint8_t* map_host(bool for_writing);
  void unmap_host(bool for_writing);

  /// Makes `stream` wait for the contents. Queue the reads, then call end_device_read().
  std::uint8_t* begin_device_read(cudaStream_t stream);
  void end_device_read(cudaStream_t stream);

  /// Drops the contents, and makes `stream` wait for their users. Queue the writes, then call
  /// end_device_write().
  std::uint8_t* begin_device_write(cudaStream_t stream);
  void end_device_write(cudaStream_t stream);

  /// Copies all bytes into a new block of the same size, with no transfer between the sides.
  void copy_to(MirrorBlock& target);

  /// Drops the contents, so that the block's next user causes no download.
  void discard();

 private:
  enum class Current { host, device, both };

  std::uint8_t* host();
  std::uint8_t* device(cudaStream_t stream);
  void upload(cudaStream_t reader);
  void download();
  void note_use(cudaStream_t stream);

  const TransferStreams& transfers_;
  const std::size_t size_;
  std::mutex mutex_;
  Current current_ = Current::host;
  int host_writers_ = 0;
  PinnedBytes pinned_;
  DeviceBytes device_;
  Event written_ = make_event();  ///< The last upload or kernel that wrote the device copy.
  Event used_ = make_event();     ///< That, and every read of the device copy since.
};

}  // namespace cudavision
