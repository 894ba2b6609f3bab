// SPDX-License-Identifier: LGPL-2.1-or-later
// Template matching: the positions in a picture that are most like a template, by one of nine
// metrics.
//
// Those of the SSD and NCC families follow from three sums over each window: of its samples, their
// squares, and their products with the template. See Lewis, "Fast normalized cross-correlation",
// Vision Interface, 1995. The GPU takes the products on tensor cores (correlation/tile.cuh), and
// the CPU directly or by FFT. The SAD family and SHD compare sample by sample.
//
//   score_tiles          a block for each tile of positions: sums -> costs -> TileResults
//   score_directly       instead, for the other metrics, or a wide template with few positions
//   non_max_suppression  one block: TileResults -> the matches, best first, in host memory
//
// TileResults holds the best Candidate of each tile and, if several matches are wanted, every cost.
// In colour, each channel is scored so, and the steps of color_costs.h join their costs. The search
// for turned and scaled templates is in pose/.
//
// All sums are exact integers of up to 64 bits, and Scorer combines them in 128 before anything is
// rounded. Estimates in floats only rule out positions that lose by more than their error. So both
// back ends give the same bits.
#pragma once

#include <cmath>
#include <memory>
#include <vector>

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::template_match {

enum class Metric { sad, zsad, lsad, ssd, zssd, lssd, ncc, zncc, shd };

/// Whether a higher score is a better match.
CUDAVISION_HOST_DEVICE constexpr bool is_similarity(Metric metric) {
  return metric == Metric::ncc || metric == Metric::zncc;
}

inline constexpr int max_match_count = 65536;

/// Stored values in raster order, at the depth of the pictures to search: intensities, or all the
/// reds, then the greens and the blues.
struct Template {
  int width = 0;
  int height = 0;
  std::vector<std::uint16_t> values;
  std::vector<bool> counts;  ///< For each pixel, whether it takes part. At least one does.
  int channels = 1;          ///< 3 only for pictures that have colours.

  [[nodiscard]] bool is_flat() const;
};

struct Parameters {
  Rect roi;  ///< Inside the picture. A match lies wholly in it.
  Metric metric = Metric::zncc;
  double min_score = -1;        ///< For a similarity.
  double max_score = INFINITY;  ///< For the other metrics.
  int max_matches = 1;
  double max_overlap = 0;  ///< The share of a match's area that a better one may cover.
};

struct Match {
  int x = 0;  ///< Of the template's top-left sample.
  int y = 0;
  double score = 0;

  bool operator==(const Match&) const = default;
};

/// Keeps the template and its working memory between frames. It serves one executor and, if that is
/// a GPU, must be destroyed with that context current.
class Matcher {
 public:
  Matcher();
  ~Matcher();
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;

  /// `sample_bytes` is that of the pictures to search.
  void set_template(const Executor& executor, const Template& wanted, int sample_bytes);

  /// Best first, ties in raster order, each the best that overlaps no earlier one by too much.
  /// Waits for a GPU.
  std::vector<Match> find(const Executor& executor, const Image& input,
                          const Parameters& parameters);

 private:
  std::unique_ptr<struct Workspace> workspace_;
};

}  // namespace cudavision::template_match
