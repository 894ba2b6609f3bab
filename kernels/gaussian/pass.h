// SPDX-License-Identifier: LGPL-2.1-or-later
// What the CPU and CUDA paths are asked to do.
#pragma once

#include <cmath>
#include <vector>

#include "kernels/gaussian/gaussian.h"
#include "kernels/imgproc/sample_rows.h"

namespace cudavision::gaussian {

using imgproc::SampleRows;

/// In samples of an axis with that subsampling.
inline int radius_for(double sigma, int subsampling) {
  return divide_up(static_cast<int>(std::ceil(3 * sigma)), subsampling);
}

/// By distance, from 0 to the radius.
std::vector<double> weights_for(double sigma, int subsampling);

struct Pass {
  std::vector<SampleRows> planes;  ///< The first has the largest window.
  Parameters parameters;
  /// If there is one, it gets what sharpening adds, as floats, and the output is left alone. Its
  /// rows have room for a multiple of four.
  Plane detail;
};

void run(const Cpu& cpu, const Pass& pass, Workspace& workspace);

/// Adds each pixel's detail to its samples, but for those that are copied. RGB is never stored
/// shifted.
void add_detail(const Cpu& cpu, const SampleRows& rows, const Plane& detail);

#ifdef CUDAVISION_HAVE_CUDA
void run(const Gpu& gpu, const Pass& pass, Workspace& workspace);
void add_detail(const Gpu& gpu, const SampleRows& rows, const Plane& detail);
#endif

}  // namespace cudavision::gaussian
