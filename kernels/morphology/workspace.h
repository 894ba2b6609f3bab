// SPDX-License-Identifier: LGPL-2.1-or-later
// The planes that a stream needs beside its input and output.
#pragma once

#include <cstdint>
#include <deque>

#include "kernels/core/scratch.h"
#include "kernels/imgproc/frame_history.h"
#include "kernels/morphology/planes.h"

namespace cudavision::morphology {

/// Numbered blocks of working memory, each allocated when it is first used.
class Workspace {
 public:
  /// Blocks that hold nothing from one frame to the next.
  enum Temporary {
    staged_input,
    staged_output,
    eroded,
    between_passes,
    merged,
    layer,
    temporaries
  };

  /// `memory` may come from an earlier workspace, so that new settings need not allocate.
  Workspace(const Executor& executor, const Planes& like, std::deque<Scratch>& memory)
      : executor_(executor), like_(like), memory_(memory) {}

  [[nodiscard]] const Executor& executor() const { return executor_; }
  [[nodiscard]] const Planes& like() const { return like_; }

  imgproc::Ring claim_ring(int size) {
    claimed_ += size;
    return {claimed_ - size, size};
  }

  /// Follows the last claim, and frees what is left over.
  void settle() { memory_.resize(claimed_); }

  std::uint8_t* bytes(int block, std::size_t count) {
    return std::visit(
        [&](const auto& processor) {
          return memory_[block].reserve<std::uint8_t>(processor, count);
        },
        executor_);
  }

  Planes planes(int block) {
    Planes planes = like_;
    planes.row_stride = imgproc::stride_for(planes.row_bytes());
    const std::size_t plane_bytes = std::ptrdiff_t{planes.row_stride} * planes.height;
    std::uint8_t* first = bytes(block, plane_bytes * planes.count);
    for (int plane = 0; plane < planes.count; ++plane) {
      planes.data[plane] = first + plane * plane_bytes;
    }
    return planes;
  }

 private:
  Executor executor_;
  Planes like_;
  std::deque<Scratch>& memory_;
  int claimed_ = temporaries;
};

}  // namespace cudavision::morphology
