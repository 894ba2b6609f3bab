// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/scratch.h"
#include "kernels/draw/color_map.h"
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
  void paint_on(const Cpu& cpu, const Image& input, const Surface& surface);

  /// Not cleared.
  template <class Processor>
  LevelPlane reserve_levels(const Processor& processor, const Image& image) {
    const int width = divide_up(image.width(), Patch::size);
    const int height = divide_up(image.height(), Patch::size);
    return {levels_.reserve<unsigned>(processor, width * height), width, height};
  }

  Canvas canvas_;
  Tiling tiling_;
  ColorMap map_;
  Scratch levels_;

#ifdef CUDAVISION_HAVE_CUDA
  void paint_on(const Gpu& gpu, const Image& input, const Surface& surface);

  Scratch lists_;
  Event uploaded_;
#endif
};

}  // namespace cudavision::draw
