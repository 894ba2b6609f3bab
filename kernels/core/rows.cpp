// SPDX-License-Identifier: LGPL-2.1-or-later
// A loop for each common layout of a row.
#include "kernels/core/rows.h"

namespace cudavision {
namespace {

/// A `Stride` of 0 stands for any.
template <int Bytes, int Stride>
void read_row(const Image& image, int y, std::span<std::uint16_t> values) {
  const Channel& first = image.channels[0];
  const SampleFormat sample =
      Bytes == 1 ? SampleFormat{}
                 : SampleFormat{2, first.sample.depth, first.sample.shift, first.sample.swapped};
  const std::size_t stride = Stride > 0 ? Stride : first.pixel_stride;
  const std::uint8_t* const luma_or_red = first.row(y);
  if (!image.is_rgb()) {
    for (std::size_t x = 0; x < values.size(); ++x) {
      values[x] = sample.load(luma_or_red + x * stride);
    }
    return;
  }
  const std::uint8_t* const green = image.channels[1].row(y);
  const std::uint8_t* const blue = image.channels[2].row(y);
  for (std::size_t x = 0; x < values.size(); ++x) {
    values[x] = intensity_of(sample.load(luma_or_red + x * stride), sample.load(green + x * stride),
                             sample.load(blue + x * stride));
  }
}

}  // namespace

void read_intensities(const Image& image, int y, std::span<std::uint16_t> values) {
  const int stride = image.channels[0].pixel_stride;
  if (image.channels[0].sample.bytes == 1) {
    (stride == 1   ? read_row<1, 1>
     : stride == 4 ? read_row<1, 4>
                   : read_row<1, 0>)(image, y, values);
  } else {
    (stride == 2 ? read_row<2, 2> : read_row<2, 0>)(image, y, values);
  }
}

}  // namespace cudavision
