// SPDX-License-Identifier: LGPL-2.1-or-later
// Planes, which are the channels that a filter works on, and the way in to this folder: the image
// primitives that belong to no one algorithm. They include only core/.
//
//   planes.h            luma, or R, G and B, as planes in the machine's byte order
//   transfer.h          splits a frame into such planes and merges them back, in one launch
//   samples.h           one plane of intensities, copied only if the frame has none that is plain
//   sample_rows.h       rows of interleaved samples, for filters that treat all channels alike
//   upsampled_planes.h  all colour channels at full resolution, on the CPU
//   frame_history.h     a ring of earlier frames
//   padded_plane.h      Samples -> pad_kernel -> Padded -> prefilter_kernel -> Spline
//   bspline.h           cubic and quintic B-spline interpolation
//   affine.h            a first-order warp, with composition by an inverse
//   runs.h              runs of foreground in rows of bits, for connected components
//   union_find.cuh      sets that many GPU threads join at once
//
// Splitting, merging and padding copy bits, and so are exact. The spline is in floats, and its
// recursive prefilter starts 12 samples before the coefficients that it keeps: see bspline.h.
#pragma once

#include <algorithm>
#include <array>

#include "kernels/imgproc/transfer.h"

namespace cudavision::imgproc {

/// The luma, or R, G and B, each on its own and in the machine's byte order. On a GPU, rows start
/// on a word, and the rest of their last word may be read.
struct Planes {
  static constexpr int max_count = 3;

  std::uint8_t* data[max_count] = {};
  int row_stride = 0;  ///< Narrow, so that a GPU finds a row in one instruction.
  int count = 0;
  int width = 0;
  int height = 0;
  int sample_bytes = 1;
  unsigned value_bits = 0;  ///< The bits of a stored sample that count.
  /// Whether rows start on a vector, and the rest of their last vector may be read and written.
  bool whole_vectors = true;
  // Only for a packed frame, which few kernels take:
  int step = 1;              ///< Samples from one pixel to the next.
  unsigned copied_bits = 0;  ///< In every four bytes, those that pass unchanged.

  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint8_t* row(int plane, int y) const {
    return data[plane] + std::ptrdiff_t{y} * row_stride;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE int row_bytes() const { return width * sample_bytes; }

  [[nodiscard]] bool rows_start_on(int alignment) const {
    return std::all_of(data, data + count, [&](const std::uint8_t* plane) {
      return is_aligned(plane, row_stride, alignment);
    });
  }

  /// For a frame's own memory, in which the bytes between rows may belong to something else.
  void find_whole_vectors() {
    whole_vectors = rows_start_on(vector_bytes) && row_bytes() % vector_bytes == 0;
  }
};

/// Whether all channels are interleaved bytes.
inline bool is_packed(const Image& image) {
  return image.channels[0].sample.bytes == 1 && image.channels[0].pixel_stride > 1;
}

/// A packed frame as one plane of bytes.
inline Planes packed_plane(const Image& image) {
  const Channel& first = image.channels[0];
  Planes plane{.data = {first.data},
               .row_stride = static_cast<int>(first.row_stride),
               .count = 1,
               .width = first.width * first.pixel_stride,
               .height = first.height,
               .sample_bytes = 1,
               .value_bits = first.sample.max_value(),
               .step = first.pixel_stride};
  for (int c = 1; c < image.channel_count; ++c) {
    plane.data[0] = std::min(plane.data[0], image.channels[c].data);
  }
  std::array<std::uint8_t, 4> copied{};
  for (int c = image.is_rgb() ? 3 : 1; c < image.channel_count; ++c) {
    copied[image.channels[c].data - plane.data[0]] = UINT8_MAX;
  }
  std::memcpy(&plane.copied_bits, copied.data(), copied.size());
  plane.find_whole_vectors();
  return plane;
}

}  // namespace cudavision::imgproc
