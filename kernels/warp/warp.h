// SPDX-License-Identifier: LGPL-2.1-or-later
// Resamples a picture through a projective map and the correction of a lens, by inverse mapping:
// each sample of the output is interpolated where it comes from. The cubic is that of Keys, "Cubic
// convolution interpolation for digital image processing", IEEE Trans. ASSP 29(6), 1981. Where the
// map shrinks the picture, a sample is the mean of a grid of such values over its footprint.
//
//   layout.h      what a user asks for -> Mapping (mapping.h)
//   pass.h        a Pass for each plane, in the coordinates of its own samples
//   sampling.h    the arithmetic that the back ends share
//   warp_staged   a block copies the box that its tile comes from into shared memory, with the
//                 border, and interpolates there. It is for pixels of up to four bytes
//   warp_any      a thread for each pixel, which reads the frame: for shrinking and other formats
//   resize_areas  in their place, for a map that only shrinks and shifts (resize.h)
//
// The map is moved to each tile's centre in doubles, so that floats suffice within it at any size.
// Both back ends round those floats alike and give the same bits, but that the GPU fuses products
// in a resize, and for staged 8-bit samples: there they agree within one level. Nothing is kept
// between frames.
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/warp/mapping.h"

namespace cudavision::warp {

enum class Interpolation {
  nearest,  ///< It never averages, so that masks and labels keep their values.
  linear,
  cubic,        ///< With a = -0.75, as in OpenCV.
  catmull_rom,  ///< With a = -0.5, the only cubic that puts a ramp exactly in its place.
};

/// Whether a sample of subsampled chroma lies on the first pixel of its block, or else amid it.
struct ChromaSite {
  bool is_left = false;
  bool is_top = false;

  bool operator==(const ChromaSite&) const = default;
};

struct Parameters {
  Mapping mapping;  ///< From the input to the output. It has an inverse, and one lens at most.
  Interpolation interpolation = Interpolation::linear;
  bool replicates = false;  ///< Whether the border goes on beyond the input, in place of the fill.
  double fill = 0;          ///< A stored value. It is grey and opaque.
  ChromaSite input_site = {};
  ChromaSite output_site = {};
};

/// The pictures have one format, and do not overlap.
void resample(const Executor& executor, const Image& input, const Image& output,
              const Parameters& parameters);

}  // namespace cudavision::warp
