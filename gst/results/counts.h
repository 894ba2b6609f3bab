// SPDX-License-Identifier: LGPL-2.1-or-later
// What cudacount's structure holds beside its table.
#pragma once

#include <span>
#include <vector>

#include "gst/results/schema.h"
#include "kernels/count/count.h"

namespace cudavision {

/// In the field `source`, for detections or region metas of whatever type.
inline constexpr const char* any_type = "*";

/// Sets the fields `lines`, `totals`, `zones` and `occupancy`.
void write_counts(GstStructure* fields, std::span<const count::Line> lines,
                  std::span<const count::LineTotal> totals, std::span<const count::Zone> zones,
                  std::span<const unsigned> occupancy);

/// Those fields, placed on the frame at hand. What is missing or malformed is left out.
struct Counts {
  struct Line {
    int number;
    Point from;
    Point to;
    Point positive_side;  ///< A point on it.
    count::LineTotal total;
  };

  struct Zone {
    int number;
    std::vector<Point> corners;
    unsigned occupancy;
  };

  explicit Counts(const PlacedTable& placed);

  std::vector<Line> lines;
  std::vector<Zone> zones;
};

}  // namespace cudavision
