// SPDX-License-Identifier: LGPL-2.1-or-later
// Digital image correlation (DIC): how far points have moved since a first frame, and the strain.
//
// A ZNCC search finds each point's subset to a whole pixel. Inverse-compositional Gauss-Newton
// (IC-GN) then fits a warp, reading the frame through a B-spline (imgproc/bspline.h). See Baker and
// Matthews, "Lucas-Kanade 20 years on: a unifying framework", IJCV 56(3), 2004; Pan, Li and Tong,
// "Fast, robust and accurate digital image correlation calculation without redundant
// computations", Experimental Mechanics 53, 2013; and for the quadratic warp Gao et al.,
// "High-efficiency and high-accuracy digital image correlation for three-dimensional measurement",
// Optics and Lasers in Engineering 65, 2015.
//
//   pad_kernel           frame -> Padded, with a mirrored border
//   AimSearch            the last Match -> TrackedPoint -> Query, and marks on the spline's tiles
//   correlation::search  Query -> Peak
//   prefilter_kernel     Padded -> the Spline, in the marked tiles
//   icgn_kernel          Peak, Spline, ReferenceSums -> Match
//   FitCutSubset         the same, for the subsets that a region cuts
//   FitQuadratic         Match -> a better Match, if that shape is asked for
//   recovery.h           rejects false matches, seeks lost points and renews references
//   table_kernel         Match -> Measurement with its strain, in host memory
//
// Without IC-GN, LocateByPeak stands for the four steps after the search. TakeSubset makes the
// ReferenceSums of a new reference.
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
#include "kernels/imgproc/region.h"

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

enum class Reference { first, previous, automatic };
enum class Refinement { none, peak, icgn };
enum class Interpolation { cubic, quintic };
enum class Shape { affine, quadratic };
enum class Strain { green, engineering, hencky };

/// What is followed. A change to it takes a new reference.
struct Layout {
  Grid grid;
  std::vector<Point> chosen;  ///< Used if there is no grid.
  int subset = 0;
  Reference reference = Reference::automatic;
  /// The specimen, of the frame's size. Null for the whole frame.
  std::shared_ptr<const imgproc::RegionMask> region = {};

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
  bool recover = true;
  Shape shape = Shape::affine;
  Strain strain = Strain::green;
};

/// A point in one frame, in pixels. What is not known is NaN.
struct alignas(16) Measurement {
  double u = NAN;
  double v = NAN;
  float score = 0;
  float exx = NAN;
  float eyy = NAN;
  float exy = NAN;
  float rotation = NAN;  ///< In degrees.
  float sigma = NAN;
  /// The last frame before this one in which it was found, from 0. Negative if there is none.
  std::int64_t seen_in = -1;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool found() const { return !std::isnan(u); }
};

struct PrincipalStrains {
  explicit PrincipalStrains(const Measurement& measurement);

  float major;
  float minor;
  float angle;  ///< Of the major one, in degrees, above -90 and up to 90.
  float mises;  ///< For a material that keeps its volume.
};

/// Throws if that is more points, or more work a frame, than the limits allow.
void check_limits(std::size_t points, int subset, int radius,
                  const char* advice = "Raise grid-step, set a roi, or give fewer points");

struct Workspace;

/// Keeps its reference and its points in the memory of one executor, which must not change.
class DicSolver {
 public:
  DicSolver();
  ~DicSolver();
  DicSolver(const DicSolver&) = delete;
  DicSolver& operator=(const DicSolver&) = delete;

  /// Waits for a measurement of each point, valid until the next call. The picture becomes the
  /// reference if there is none of its size and layout. Throws if the region holds no point.
  std::span<const Measurement> measure(const Executor& executor, const Image& image,
                                       const Layout& layout, const Method& method);

  /// Forgets the reference.
  void reset();

 private:
  std::unique_ptr<Workspace> workspace_;
};

}  // namespace cudavision::dic
