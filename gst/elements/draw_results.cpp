// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/elements/draw_results.h"

#include <gst/video/video.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "gst/meta/view.h"
#include "gst/results/table.h"

namespace cudavision {
namespace {

/// From the frame that was analysed to the picture, which may have been resized or padded since.
struct Scale {
  Scale(const TableView& table, const Image& picture)
      : view(table.structure(), {picture.width(), picture.height()}),
        x(picture.width() / view.x.length),
        y(picture.height() / view.y.length) {}

  [[nodiscard]] double left(double edge) const { return (edge - view.x.start) * x; }
  [[nodiscard]] double top(double edge) const { return (edge - view.y.start) * y; }
  [[nodiscard]] double centre_x(double column) const { return left(column + 0.5) - 0.5; }
  [[nodiscard]] double centre_y(double row) const { return top(row + 0.5) - 0.5; }

  View view;
  double x;
  double y;
};

std::optional<std::int64_t> id_in(const TableView& table, std::size_t row,
                                  std::optional<std::size_t> column) {
  constexpr double largest_exact = 0x1p53;
  if (column && std::abs(table.at(row, *column)) <= largest_exact) {
    return static_cast<std::int64_t>(table.at(row, *column));
  }
  return std::nullopt;
}

/// Returns whether the rows are boxes.
bool collect_boxes(const TableView& table, const Scale& scale, draw::Overlay& overlay) {
  const auto x = table.column("x");
  const auto y = table.column("y");
  const auto width = table.column("width");
  const auto height = table.column("height");
  if (!x || !y || !width || !height) {
    return false;
  }
  const auto track_id = table.column("track_id");
  const auto id = track_id ? track_id : table.column("id");
  const auto found = table.column("found");
  const auto score = table.column("score");
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    overlay.boxes.push_back({.x = scale.left(table.at(row, *x)),
                             .y = scale.top(table.at(row, *y)),
                             .width = table.at(row, *width) * scale.x,
                             .height = table.at(row, *height) * scale.y,
                             .id = id_in(table, row, id),
                             .lost = found && table.at(row, *found) == 0});
    // A match has no id, and is known by its score.
    if (!id && score && std::isfinite(table.at(row, *score))) {
      overlay.boxes.back().score = table.at(row, *score);
    }
  }
  return true;
}

/// How many points each row of a grid has, or 0 if they do not come in whole rows.
std::size_t grid_columns(const TableView& table, std::size_t y) {
  std::size_t columns = 0;
  while (columns < table.row_count() && table.at(columns, y) == table.at(0, y)) {
    ++columns;
  }
  return columns > 0 && table.row_count() % columns == 0 ? columns : 0;
}

void collect_field(const TableView& table, const Scale& scale, draw::Overlay& overlay) {
  const auto x = table.column("x");
  const auto y = table.column("y");
  const auto u = table.column("u");
  const auto v = table.column("v");
  if (!x || !y || !u || !v || table.row_count() == 0) {
    return;
  }
  int step = 0;
  gst_structure_get_int(table.structure(), "grid-step", &step);
  double units = 1;
  if (!gst_structure_get_double(table.structure(), "units-per-pixel", &units) ||
      !std::isnormal(units)) {
    units = 1;
  }
  const bool arrows = overlay.quantity == draw::Quantity::arrows;
  const auto point = [table, scale, arrows, x = *x, y = *y, u = *u, v = *v, pixels = 1 / units,
                      shown = table.column(name_of(overlay.quantity))](std::size_t row) {
    const auto cell = [&](std::size_t column) { return table.at(row, column); };
    return draw::FieldPoint{.first_x = scale.centre_x(cell(x)),
                            .first_y = scale.centre_y(cell(y)),
                            .shift_x = cell(u) * pixels * scale.x,
                            .shift_y = cell(v) * pixels * scale.y,
                            .value = arrows  ? std::hypot(cell(u), cell(v))
                                     : shown ? cell(*shown)
                                             : draw::FieldPoint::missing};
  };
  overlay.fields.push_back({.count = table.row_count(),
                            .point = point,
                            .columns = step > 0 ? grid_columns(table, *y) : 0,
                            .step_x = step * scale.x,
                            .step_y = step * scale.y,
                            .units_per_pixel = std::abs(units)});
}

void collect_corners(const TableView& table, const Scale& scale, draw::Overlay& overlay) {
  const auto x = table.column("x");
  const auto y = table.column("y");
  // Boxes and the points of a field have these columns too.
  if (!x || !y || !table.column("score") || table.column("width") || table.column("u")) {
    return;
  }
  for (std::size_t row = 0; row < table.row_count(); ++row) {
    overlay.corners.push_back(
        {scale.centre_x(table.at(row, *x)), scale.centre_y(table.at(row, *y))});
  }
}

void collect_histogram(const TableView& table, draw::Overlay& overlay) {
  const auto first_bin = table.column("bin_0");
  if (!first_bin || table.row_count() == 0) {
    return;
  }
  const GstStructure* structure = table.structure();
  const char* channel = gst_structure_get_string(structure, "channel");
  const auto mean = table.column("mean");
  draw::Histogram histogram{.counts = {},
                            .channel = channel != nullptr ? channel : "",
                            .low = NAN,
                            .high = NAN,
                            .mean = mean ? table.at(0, *mean) : NAN};
  gst_structure_get_double(structure, "range-min", &histogram.low);
  gst_structure_get_double(structure, "range-max", &histogram.high);
  const guint columns = gst_value_array_get_size(gst_structure_get_value(structure, "columns"));
  for (std::size_t column = *first_bin; column < columns; ++column) {
    histogram.counts.push_back(table.at(0, column));
  }
  overlay.histograms.push_back(std::move(histogram));
}

void collect_counting_line(const TableView& table, const Scale& scale, draw::Overlay& overlay) {
  const GValue* line = gst_structure_get_value(table.structure(), "count-line");
  std::array<double, 4> ends{};
  if (line == nullptr || !GST_VALUE_HOLDS_ARRAY(line) ||
      gst_value_array_get_size(line) != ends.size()) {
    return;
  }
  for (guint i = 0; i < ends.size(); ++i) {
    const GValue* number = gst_value_array_get_value(line, i);
    if (!G_VALUE_HOLDS_DOUBLE(number)) {
      return;
    }
    const double end = g_value_get_double(number);
    ends[i] = i % 2 == 0 ? scale.centre_x(end) : scale.centre_y(end);
  }
  guint64 total = 0;
  gst_structure_get_uint64(table.structure(), "crossings", &total);
  overlay.counting_lines.push_back({{ends[0], ends[1], ends[2], ends[3]}, total});
}

void collect_regions(GstBuffer* buffer, std::span<const GQuark> types_drawn,
                     draw::Overlay& overlay) {
  gpointer state = nullptr;
  while (const GstMeta* meta = gst_buffer_iterate_meta_filtered(
             buffer, &state, GST_VIDEO_REGION_OF_INTEREST_META_API_TYPE)) {
    const auto& region = *reinterpret_cast<const GstVideoRegionOfInterestMeta*>(meta);
    if (std::ranges::find(types_drawn, region.roi_type) != types_drawn.end()) {
      continue;
    }
    const char* name = g_quark_to_string(region.roi_type);
    // Detectors put negative positions into these unsigned fields.
    overlay.boxes.push_back({.x = static_cast<double>(static_cast<gint>(region.x)),
                             .y = static_cast<double>(static_cast<gint>(region.y)),
                             .width = static_cast<double>(region.w),
                             .height = static_cast<double>(region.h),
                             .id = region.id > 0 ? std::optional(region.id) : std::nullopt,
                             .name = name != nullptr ? name : ""});
  }
}

}  // namespace

void collect_results(GstBuffer* buffer, const Image& picture, draw::Overlay& overlay) {
  overlay.clear();
  // An analyser's regions repeat the first rows of its table.
  std::vector<GQuark> types_drawn;
  for (const TableView& table : results_on(buffer)) {
    const Scale scale(table, picture);
    if (collect_boxes(table, scale, overlay)) {
      types_drawn.push_back(g_quark_from_string(gst_structure_get_name(table.structure())));
    }
    collect_field(table, scale, overlay);
    collect_corners(table, scale, overlay);
    collect_histogram(table, overlay);
    collect_counting_line(table, scale, overlay);
  }
  collect_regions(buffer, types_drawn, overlay);
}

}  // namespace cudavision
