// SPDX-License-Identifier: LGPL-2.1-or-later
// Contrast by look-up tables: histogram equalisation, a stretch between percentiles, and
// contrast-limited adaptive histogram equalisation (CLAHE), after Zuiderveld, "Contrast limited
// adaptive histogram equalization", Graphics Gems IV, 1994. Tiles and clipping follow OpenCV's.
//
//   histogram::Counter  frame -> a count of each stored value, for each tile
//   make_tile_table     counts -> a table for each tile, from its clipped running counts (CLAHE)
//   make_frame_table    counts -> one table (the other two methods)
//   coarse_bins.h       before and after those, if there are fewer bins than stored values
//   remap_quads         frame and tables -> output; CLAHE blends the four nearest tiles' tables
//
// A table has a float for each stored value, not yet rounded, so that it can be smoothed over
// frames. curves.h and remap.h hold the arithmetic of both back ends.
//
// Counts and their running sums are 32-bit integers. A new table's entries are whole 256ths of a
// level, which a float holds exactly; only blending between tiles or frames rounds. All tables
// together have at most 2^24 entries.
#pragma once

#include <optional>

#include "kernels/histogram/histogram.h"

namespace cudavision::equalize {

inline constexpr int max_tiles = 64;

enum class Method { histogram, clahe, stretch };

struct Parameters {
  Method method = Method::clahe;
  double clip_limit = 0;  ///< 0 for none.
  int tiles = 1;          ///< Along each side, up to max_tiles.
  double low = 0;         ///< In per cent, below `high`.
  double high = 100;
  double smoothing = 0;  ///< The share that earlier frames have in the tables.
  int bins = 0;  ///< For all that can be stored; 0 for one each. A stretch has no use for fewer.
};

/// Sends intensities through tables that it makes from their histograms. On a GPU, counts and
/// tables stay there, and nothing waits for them.
class Equalizer {
 public:
  /// The pictures have one format and size, and do not overlap. Throws Error if there are too many
  /// tiles for their depth.
  void equalize(const Executor& executor, const Image& input, const Image& output,
                const Parameters& parameters);

  /// The next frame's tables are its own, as after a change of method, tiles, bins, depth or range.
  void reset() { kept_.reset(); }

 private:
  struct TableKind {
    Method method;
    int tiles;
    int bins;
    int depth;
    int black;
    int white;
    std::size_t processor;

    bool operator==(const TableKind&) const = default;
  };

  histogram::Counter counter_;
  Scratch tables_;
  Scratch coarse_counts_;
  Scratch coarse_tables_;
  std::optional<TableKind> kept_;
};

}  // namespace cudavision::equalize
