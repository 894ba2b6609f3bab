// SPDX-License-Identifier: LGPL-2.1-or-later
// A plane with a mirrored border, and the B-spline coefficients that are made from it.
#pragma once

#include "kernels/imgproc/affine.h"
#include "kernels/imgproc/bspline.h"
#include "kernels/imgproc/samples.h"

namespace cudavision::imgproc {

/// A frame's intensities amid mirrored copies of them, which go on as far as any tile of its spline
/// reads. So no step needs a rule for borders.
struct Padded {
  /// Before the first column and the first row.
  static constexpr int lead = Spline::apron + run_margin;
  /// Rows start at multiples of this many bytes, and so does the frame within them.
  static constexpr int alignment = 16;

  std::uint8_t* data = nullptr;
  int row_bytes = 0;
  int rows = 0;
  int width = 0;  ///< Of the frame.
  int height = 0;
  int bytes = 1;

  /// With no data yet.
  static Padded for_frame(int width, int height, int bytes) {
    const Spline spline = Spline::for_frame(width, height);
    return {.row_bytes = round_up((spline.stride() + 2 * run_margin) * bytes, alignment),
            .rows = spline.tiles_down * Spline::tile_height + 2 * run_margin,
            .width = width,
            .height = height,
            .bytes = bytes};
  }

  /// The same with its data in `storage`.
  [[nodiscard]] Padded stored_in(const auto& processor, Scratch& storage) const {
    Padded stored = *this;
    stored.data =
        storage.reserve<std::uint8_t>(processor, static_cast<std::size_t>(row_bytes) * rows);
    return stored;
  }

  /// The frame may be left by `lead` samples on every side.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Samples crop(const Rect& area) const {
    return {data + (std::ptrdiff_t{area.y + lead} * row_bytes + (area.x + lead) * bytes), row_bytes,
            area.width, area.height, bytes};
  }

  template <class Pixel>
  [[nodiscard]] CUDAVISION_HOST_DEVICE const Pixel* at(int x, int y) const {
    return reinterpret_cast<const Pixel*>(crop({x, y}).data);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Bounds bounds() const {
    return {0, 0, static_cast<float>(width - 1), static_cast<float>(height - 1)};
  }
};

/// Fills `padded`.
void pad(const Cpu& cpu, const Samples& samples, const Padded& padded);

/// Makes the coefficients of the tiles that are marked as needed, and clears the marks.
void prefilter(const Cpu& cpu, const Padded& frame, const Spline& spline);

#ifdef CUDAVISION_HAVE_CUDA
void pad(const Gpu& gpu, const Samples& samples, const Padded& padded);
void prefilter(const Gpu& gpu, const Padded& frame, const Spline& spline);
#endif

}  // namespace cudavision::imgproc
