// SPDX-License-Identifier: LGPL-2.1-or-later
// cudalabel's table.
#pragma once

#include <span>
#include <vector>

#include "gst/results/conditions.h"
#include "gst/results/table_builder.h"
#include "kernels/label/analysis.h"
#include "kernels/label/tracking.h"

namespace cudavision {

/// Which columns there are beyond the first nine, and what goes into them.
struct LabelTable {
  bool has_track_id = false;
  bool has_crossed = false;
  bool has_shape = false;
  bool has_intensity = false;
  double units_per_pixel = 1;
  std::span<const Condition> accept;

  /// Throws Error if `accept` names one that is not there.
  [[nodiscard]] std::vector<Column> columns() const;

  /// `tracked` has an entry for each region if there is a column for it.
  void write(const label::Findings& findings, std::span<const label::TrackedRegion> tracked,
             Results& results) const;
};

}  // namespace cudavision
