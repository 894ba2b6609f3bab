// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/elements/draw_results.h"

#include <gst/video/video.h>

#include <algorithm>
#include <cmath>

#include "gst/meta/regions.h"
#include "gst/results/counts.h"
#include "gst/results/results_meta.h"

namespace cudavision {
namespace {

void collect_boxes(const BoxRows& rows, draw::Overlay& overlay) {
  for (std::size_t n = 0; n < rows.size(); ++n) {
    const BoxRow row = rows[n];
    overlay.boxes.push_back({.x = row.box.x,
                             .y = row.box.y,
                             .width = row.box.width,
                             .height = row.box.height,
                             .id = row.id,
                             .lost = !row.found});
    // A match has no id, and is known by its score.
    if (!rows.has_ids() && std::isfinite(row.score)) {
      overlay.boxes.back().score = row.score;
    }
  }
}

/// For the boxes that were collected last, which are those of the same table.
void collect_parts(const PartRows& rows, draw::Overlay& overlay) {
  if (!rows.has_columns()) {
    return;
  }
  const std::span boxes = std::span(overlay.boxes).last(rows.size());
  for (std::size_t n = 0; n < rows.size(); ++n) {
    const PartRow row = rows[n];
    if (row.ok) {
      boxes[n].verdict = *row.ok ? draw::Verdict::passed : draw::Verdict::failed;
    }
    boxes[n].part = static_cast<int>(overlay.parts.size());
    overlay.parts.push_back({.corners = row.corners,
                             .angle = row.angle,
                             .length = row.length,
                             .breadth = row.breadth,
                             .units_per_pixel = rows.units_per_pixel(),
                             .mean = row.mean});
  }
}

struct FieldPoints {
  draw::FieldPoint operator()(std::size_t n) const {
    const FieldRow row = rows[n];
    return {.first_x = row.origin.x,
            .first_y = row.origin.y,
            .shift_x = row.shift.x,
            .shift_y = row.shift.y,
            .value = arrows ? std::hypot(row.u, row.v) : rows.cell(n, shown)};
  }

  void prefetch(std::size_t n) const { rows.prefetch(n); }

  FieldRows rows;
  bool arrows;
  std::optional<std::size_t> shown;
};

/// False if the table lacks the overlay's quantity.
bool collect_field(const FieldRows& rows, draw::Overlay& overlay) {
  if (rows.size() == 0) {
    return true;
  }
  const FieldPoints point{rows, overlay.quantity == draw::Quantity::arrows,
                          rows.column(name_of(overlay.quantity))};
  const Point steps = rows.grid_steps();
  overlay.fields.push_back({.count = rows.size(),
                            .point = point,
                            .columns = rows.grid_columns(),
                            .step_x = steps.x,
                            .step_y = steps.y,
                            .units_per_pixel = rows.units_per_pixel()});
  return point.arrows || point.shown;
}

void collect_corners(const PointRows& rows, draw::Overlay& overlay) {
  for (std::size_t n = 0; n < rows.size(); ++n) {
    overlay.corners.push_back(rows[n]);
  }
}

void collect_gauges(const PlacedTable& placed, draw::Overlay& overlay) {
  const char* element = gst_structure_get_string(placed.table.structure(), "element");
  const GaugeRows rows(placed);
  for (std::size_t n = 0; n < rows.size(); ++n) {
    const GaugeRow row = rows[n];
    overlay.gauges.push_back(
        {element != nullptr ? element : "", row.id, row.from, row.to, row.strain});
  }
}

void collect_histogram(const TableView& table, draw::Overlay& overlay) {
  if (const std::optional<HistogramRow> row = HistogramRow::of(table)) {
    overlay.histograms.push_back({.counts = {row->counts.begin(), row->counts.end()},
                                  .channel = row->channel,
                                  .low = row->low,
                                  .high = row->high,
                                  .mean = row->mean});
  }
}

void collect_counts(const PlacedTable& placed, draw::Overlay& overlay) {
  if (const std::optional<CountedLine> line = CountedLine::of(placed)) {
    overlay.counting_lines.push_back(
        {{line->from.x, line->from.y, line->to.x, line->to.y}, line->crossings});
  }
  Counts counts(placed);
  for (const auto& [number, from, to, positive_side, total] : counts.lines) {
    overlay.two_way_lines.push_back(
        {number, {from.x, from.y, to.x, to.y}, positive_side, total.positive, total.negative});
  }
  for (Counts::Zone& zone : counts.zones) {
    overlay.zones.push_back({zone.number, std::move(zone.corners), zone.occupancy});
  }
}

/// Whether a table holds the tracks of the boxes of that element or type.
bool is_tracked(std::span<const PlacedTable> tables, const char* name) {
  return name != nullptr && std::ranges::any_of(tables, [&](const PlacedTable& placed) {
           return g_strcmp0(gst_structure_get_string(placed.table.structure(), "source"), name) ==
                  0;
         });
}

void collect_regions(GstBuffer* buffer, std::string_view source, std::span<const PlacedTable> drawn,
                     draw::Overlay& overlay) {
  if (is_tracked(drawn, any_type)) {
    return;
  }
  // An analyser's regions repeat the first rows of its table.
  std::vector<GQuark> repeated;
  for (const TableView& table : results_on(buffer)) {
    if (is_of_kind(table, ResultKind::boxes)) {
      repeated.push_back(g_quark_from_string(gst_structure_get_name(table.structure())));
    }
  }
  for (const GstVideoRegionOfInterestMeta* region : regions_on(buffer)) {
    if (std::ranges::find(repeated, region->roi_type) != repeated.end()) {
      continue;
    }
    const char* name = g_quark_to_string(region->roi_type);
    if ((!source.empty() && (name == nullptr || source != name)) || is_tracked(drawn, name)) {
      continue;
    }
    const auto [x, y, width, height] = box_of(*region);
    overlay.boxes.push_back({x, y, width, height,
                             region->id > 0 ? std::optional(region->id) : std::nullopt,
                             name != nullptr ? name : ""});
  }
}

}  // namespace

bool collect_results(const Frame& frame, std::string_view source, draw::Overlay& overlay) {
  overlay.clear();
  bool has_quantity = true;
  const std::vector<PlacedTable> tables = frame.upstream(std::nullopt, source);
  for (const PlacedTable& placed : tables) {
    if (is_of_kind(placed.table, ResultKind::boxes) &&
        !is_tracked(tables, gst_structure_get_string(placed.table.structure(), "element"))) {
      collect_boxes(BoxRows(placed), overlay);
      collect_parts(PartRows(placed), overlay);
    }
    if (is_of_kind(placed.table, ResultKind::field)) {
      has_quantity &= collect_field(FieldRows(placed), overlay);
    }
    if (is_of_kind(placed.table, ResultKind::points)) {
      collect_corners(PointRows(placed), overlay);
    }
    if (is_of_kind(placed.table, ResultKind::gauges)) {
      collect_gauges(placed, overlay);
    }
    if (is_of_kind(placed.table, ResultKind::histogram)) {
      collect_histogram(placed.table, overlay);
    }
    collect_counts(placed, overlay);
  }
  collect_regions(frame.buffer, source, tables, overlay);
  return has_quantity;
}

}  // namespace cudavision
