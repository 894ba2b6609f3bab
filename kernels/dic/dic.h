// SPDX-License-Identifier: LGPL-2.1-or-later
// Digital image correlation (DIC): how far points have moved since a first frame, and the strain.
//
// A ZNCC search finds each point's subset to a whole pixel. Inverse-compositional Gauss-Newton
// (IC-GN) then fits an affine warp, reading the frame through a B-spline (imgproc/bspline.h). See
// Baker and Matthews, "Lucas-Kanade 20 years on: a unifying framework", IJCV 56(3), 2004, and Pan,
// Li and Tong, "Fast, robust and accurate digital image correlation calculation without redundant
// computations", Experimental Mechanics 53, 2013.
//
//   pad_kernel           frame -> Padded, with a mirrored border
//   aim_kernel           TrackedPoint -> Query, and marks on the spline's tiles that it may need
//   correlation::search  Query -> Peak
//   prefilter_kernel     Padded -> the Spline, in the marked tiles
//   icgn_kernel          Peak, Spline, ReferenceSums -> TrackedPoint and Measurement
//   subset_kernel        Padded -> ReferenceSums, with the Hessian; only for a new reference
//   table_kernel         Measurement -> the same with Green-Lagrange strain, in host memory
//
// Without IC-GN, peak_kernel stands for prefilter_kernel and icgn_kernel.
//
// The search is exact. IC-GN is in floats, which the back ends add in different orders, so its
// results are close but not the same bits. Values are taken about a pivot near their mean, so that
// sums do not cancel, and a warp keeps whole pixels apart from fractions, so that large frames lose
// no precision.
#pragma once

#include <cmath>
#include <memory>
#include <span>
#include <vector>

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::dic {

inline constexpr int smallest_subset = 5;
inline constexpr int largest_subset = 255;
inline constexpr int largest_radius = 128;
inline constexpr int largest_strain_window = 63;
inline constexpr int max_points = 1 << 20;
inline constexpr double furthest_point = 1e6;

struct Grid {
  int step = 0;  ///< 0 for no grid.
  int x = 0;     ///< Of the first point.
  int y = 0;
  int columns = 0;
  int rows = 0;

  /// The multiples of `step` whose subsets lie inside `area`, which lies inside a frame.
  static Grid inside(const Rect& area, int step, int subset);

  bool operator==(const Grid&) const = default;
};

enum class Reference { first, previous };
enum class Refinement { none, peak, icgn };
enum class Interpolation { cubic, quintic };

/// What is followed. A change to it takes a new reference.
struct Layout {
  Grid grid;
  std::vector<Point> chosen;  ///< Used if there is no grid.
  int subset = 0;
  Reference reference = Reference::first;

  [[nodiscard]] std::size_t count() const {
    return grid.step > 0 ? static_cast<std::size_t>(grid.columns) * grid.rows : chosen.size();
  }

  [[nodiscard]] Point position(int index) const;

  bool operator==(const Layout&) const = default;
};

/// How it is followed. This may change from frame to frame.
struct Method {
  int radius = 0;
  Refinement refinement = Refinement::icgn;
  float min_score = 0;
  int strain_window = 0;
  Interpolation interpolation = Interpolation::cubic;
};

/// A point in one frame, in pixels. What is not known is NaN.
struct alignas(16) Measurement {
  double u = NAN;
  double v = NAN;
  float score = 0;
  float exx = NAN;
  float eyy = NAN;
  float exy = NAN;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool found() const { return !std::isnan(u); }
};

/// Throws if that is more points, or more work a frame, than the limits allow.
void check_limits(std::size_t points, int subset, int radius);

struct Workspace;

/// Keeps its reference and its points in the memory of one executor, which must not change.
class DicSolver {
 public:
  DicSolver();
  ~DicSolver();
  DicSolver(const DicSolver&) = delete;
  DicSolver& operator=(const DicSolver&) = delete;

  /// Waits for a measurement of each point, valid until the next call. The picture becomes the
  /// reference if there is none of its size and layout.
  std::span<const Measurement> measure(const Executor& executor, const Image& image,
                                       const Layout& layout, const Method& method);

  /// Forgets the reference.
  void reset();

 private:
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace cudavision::dic
