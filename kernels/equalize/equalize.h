// SPDX-License-Identifier: LGPL-2.1-or-later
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
};

/// Sends intensities through tables that it makes from their histograms. On a GPU, counts and
/// tables stay there, and nothing waits for them.
class Equalizer {
 public:
  /// The pictures have one format and size, and do not overlap. Throws Error if there are too many
  /// tiles for their depth.
  void equalize(const Executor& executor, const Image& input, const Image& output,
                const Parameters& parameters);

  /// The next frame's tables are its own, as after a change of method, tiles or depth.
  void reset() { kept_.reset(); }

 private:
  struct TableKind {
    Method method;
    int tiles;
    int depth;
    std::size_t processor;

    bool operator==(const TableKind&) const = default;
  };

  histogram::Counter counter_;
  Scratch tables_;
  std::optional<TableKind> kept_;
};

}  // namespace cudavision::equalize
