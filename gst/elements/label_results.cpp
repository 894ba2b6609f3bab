// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/elements/label_results.h"

namespace cudavision {

std::vector<Column> LabelTable::columns() const {
  using enum Column::Type;
  std::vector<Column> all{{"id", integer},    {"x", integer},      {"y", integer},
                          {"width", integer}, {"height", integer}, {"area", integer},
                          {"cx", real},       {"cy", real},        {"border", integer}};
  const auto add_if = [&](bool wanted, std::initializer_list<Column> more) {
    if (wanted) {
      std::ranges::copy(more, std::back_inserter(all));
    }
  };
  add_if(has_track_id, {{"track_id", integer}});
  add_if(has_crossed, {{"crossed", integer}});
  add_if(has_shape, {{"perimeter"},
                     {"circularity"},
                     {"major"},
                     {"minor"},
                     {"angle"},
                     {"length"},
                     {"breadth"},
                     {"feret"},
                     {"solidity"},
                     {"holes", integer},
                     {"scaled_area"}});
  add_if(has_intensity, {{"mean"}, {"min", integer}, {"max", integer}, {"stddev"}});
  require_columns("accept", accept, all);
  add_if(!accept.empty(), {{"ok", integer}});
  return all;
}

void LabelTable::write(const label::Findings& findings,
                       std::span<const label::TrackedRegion> tracked, Results& results) const {
  const RowFilter filter(accept, results.columns());
  const double unit = units_per_pixel;
  Cells cells = results.set_rows(findings.regions.size());
  for (std::size_t n = 0; n < findings.regions.size(); ++n) {
    const label::Region& region = findings.regions[n];
    const Rect box = region.box();
    const Point centroid = region.centroid();
    cells.put(n + 1, box.x, box.y, box.width, box.height, region.area, centroid.x, centroid.y,
              findings.touches_border(n));
    if (has_track_id) {
      cells.put(tracked[n].track_id);
    }
    if (has_crossed) {
      cells.put(tracked[n].crossed);
    }
    if (has_shape) {
      const label::Shape shape = findings.shape(n);
      cells.put(shape.perimeter * unit, shape.circularity, shape.major * unit, shape.minor * unit,
                shape.angle, shape.length * unit, shape.breadth * unit, shape.feret * unit,
                shape.solidity, shape.holes, region.area * unit * unit);
    }
    if (has_intensity) {
      const label::Intensity intensity = findings.intensity(n);
      cells.put(intensity.mean, intensity.min, intensity.max, intensity.stddev);
    }
    if (!accept.empty()) {
      cells.put(filter.passes(results.row(n)));
    }
  }
  if (has_shape) {
    gst_structure_set(results.fields(), "units-per-pixel", G_TYPE_DOUBLE, unit, nullptr);
  }
}

}  // namespace cudavision
