// SPDX-License-Identifier: LGPL-2.1-or-later
// Pads or crops a picture: copies it to an offset in another, with a constant border and a gain.
//
// Each plane is a Pass (pass.h), whose rows are runs of samples whichever channels they belong to.
// A pattern of eight bytes says which samples take the gain, and another what the border holds. So
// one loop serves planar, semi-planar and packed formats.
//
//   place_pieces  all planes in one launch: a thread writes 16 aligned bytes of the output, and
//                 the lanes of a row share each piece that lies across an edge
//
// Nothing is kept between frames. At an odd offset, chroma moves by whole blocks, and its last
// sample may be repeated.
//
// With no gain and no change of depth, bits are copied. Otherwise a sample is round(value x
// factor), saturated. The factor has 16 whole and 48 fractional bits, and is applied in 32-bit
// integers (gain.h), so both back ends give the same bits.
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::pad {

inline constexpr int max_offset = 1 << 20;
inline constexpr double max_factor = 65535;

/// Within those limits, and the factor is not negative.
struct Parameters {
  int x = 0;  ///< Of the input's top left pixel in the output.
  int y = 0;
  double fill = 0;  ///< A stored value of the output.
  double factor = 1;
};

/// Writes `input` times the factor into `output`, and the fill around it. They do not overlap, and
/// have one format unless both are grey.
void place(const Executor& executor, const Image& input, const Image& output,
           const Parameters& parameters);

}  // namespace cudavision::pad
