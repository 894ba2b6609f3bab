// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/scratch.h"
#include "kernels/draw/overlay.h"
#include "kernels/draw/patch.h"
#include "kernels/draw/tiles.h"

namespace cudavision::draw {

/// Once used on a GPU, it must be destroyed with that context current.
class Painter {
 public:
  /// Writes `input` with the overlay on it. The pictures have one format and size, and do not
  /// overlap.
  void paint(const Executor& executor, const Image& input, const Image& output,
             const Overlay& overlay);

 private:
  void paint_on(const Cpu& cpu, const Image& input, const Surface& surface) const;

  Canvas canvas_;
  Tiling tiling_;

#ifdef CUDAVISION_HAVE_CUDA
  void paint_on(const Gpu& gpu, const Image& input, const Surface& surface);

  Scratch lists_;
  Event uploaded_;
#endif
};

}  // namespace cudavision::draw
