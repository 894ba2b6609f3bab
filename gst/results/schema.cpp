// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/schema.h"

#include <algorithm>
#include <numbers>
#include <vector>

namespace cudavision {
namespace {

double units_per_pixel_of(const TableView& table) {
  double units = 0;
  gst_structure_get_double(table.structure(), "units-per-pixel", &units);
  return std::isnormal(units) ? units : 1;
}

}  // namespace

bool is_of_kind(const TableView& table, ResultKind kind) {
  const std::optional<ResultKind> declared = table.declared_kind();
  if (declared && declared != kind) {
    return false;
  }
  const auto has = [&](auto... names) { return (table.column(names).has_value() && ...); };
  switch (kind) {
    case ResultKind::boxes:
      return has("x", "y", "width", "height");
    case ResultKind::points:
      // Boxes and the points of a field have these columns too.
      return has("x", "y") && (declared || (has("score") && !has("width") && !has("u")));
    case ResultKind::field:
      return has("x", "y", "u", "v");
    case ResultKind::histogram:
      return has("bin_0");
    case ResultKind::gauges:
      return has("x1", "y1", "x2", "y2", "strain");
    case ResultKind::motion:
      break;
  }
  return declared.has_value();
}

Rows::Rows(const PlacedTable& placed)
    : table_(placed.table),
      transform_(placed.transform),
      x_(table_.column("x")),
      y_(table_.column("y")) {}

BoxRows::BoxRows(const PlacedTable& placed)
    : Rows(placed),
      width_(table_.column("width")),
      height_(table_.column("height")),
      id_(table_.column("track_id")),
      found_(table_.column("found")),
      score_(table_.column("score")),
      // A box that can be lost and found is followed under its id.
      has_tracks_(id_ || found_) {
  if (!id_) {
    id_ = table_.column("id");
  }
}

PartRows::PartRows(const PlacedTable& placed)
    : Rows(placed), units_per_pixel_(std::abs(units_per_pixel_of(table_))) {
  gst_structure_get_int(table_.structure(), "template-width", &template_.width);
  gst_structure_get_int(table_.structure(), "template-height", &template_.height);
  has_poses_ =
      centre_x_ && centre_y_ && angle_ && scale_ && template_.width > 0 && template_.height > 0;
}

PartRow PartRows::operator[](std::size_t row) const {
  PartRow part{.corners = has_poses_ ? corners(row) : std::nullopt,
               .angle = has_poses_ ? cell(row, angle_) : NAN,
               .length = cell(row, length_),
               .breadth = cell(row, breadth_),
               .mean = cell(row, mean_),
               .ok = {}};
  if (ok_) {
    // A missing value fails, as it does in conditions.
    part.ok = std::abs(cell(row, ok_)) > 0;
  }
  return part;
}

std::optional<std::array<Point, 4>> PartRows::corners(std::size_t row) const {
  const double radians = cell(row, angle_) * std::numbers::pi / 180;
  const double cosine = cell(row, scale_) * std::cos(radians);
  const double sine = cell(row, scale_) * std::sin(radians);
  const auto placed = [&](double x, double y) {
    return transform_.apply({cell(row, centre_x_) + cosine * x - sine * y,
                             cell(row, centre_y_) + sine * x + cosine * y});
  };
  const double x = template_.width / 2.0;
  const double y = template_.height / 2.0;
  const std::array all{placed(-x, -y), placed(x, -y), placed(x, y), placed(-x, y)};
  const auto is_finite = [](const Point& corner) { return std::isfinite(corner.x + corner.y); };
  return std::ranges::all_of(all, is_finite) ? std::optional(all) : std::nullopt;
}

FieldRows::FieldRows(const PlacedTable& placed)
    : Rows(placed),
      u_(table_.column("u")),
      v_(table_.column("v")),
      units_per_pixel_(std::abs(units_per_pixel_of(table_))),
      pixels_per_unit_(1 / units_per_pixel_of(table_)) {
  gst_structure_get_int(table_.structure(), "grid-step", &step_);
}

std::size_t FieldRows::grid_columns() const {
  std::size_t columns = 0;
  while (step_ > 0 && columns < size() && cell(columns, y_) == cell(0, y_)) {
    ++columns;
  }
  return columns > 0 && size() % columns == 0 ? columns : 0;
}

Point FieldRows::grid_steps() const {
  // In perspective they vary, and beyond the horizon there are none, so this is a median.
  const auto length = [&](double x, double y) {
    constexpr std::size_t samples = 9;
    std::vector<double> lengths;
    for (std::size_t row = 0; row < size(); row += size() / samples + 1) {
      const Point step = transform_.apply_to_step({cell(row, x_), cell(row, y_)}, {x, y});
      if (std::isfinite(step.x + step.y)) {
        lengths.push_back(std::hypot(step.x, step.y));
      }
    }
    std::ranges::sort(lengths);
    return lengths.empty() ? step_ : lengths[lengths.size() / 2];
  };
  return {length(step_, 0), length(0, step_)};
}

GaugeRow GaugeRows::operator[](std::size_t row) const {
  const double id = cell(row, id_);
  return {static_cast<std::int64_t>(std::abs(id) <= 0x1p53 ? id : static_cast<double>(row + 1)),
          transform_.apply({cell(row, ends_[0]), cell(row, ends_[1])}),
          transform_.apply({cell(row, ends_[2]), cell(row, ends_[3])}), cell(row, strain_)};
}

std::optional<HistogramRow> HistogramRow::of(const TableView& table) {
  const auto first_bin = table.column("bin_0");
  if (!first_bin || table.row_count() == 0) {
    return std::nullopt;
  }
  const char* channel = gst_structure_get_string(table.structure(), "channel");
  const auto mean = table.column("mean");
  HistogramRow row{.counts = table.row(0).subspan(*first_bin),
                   .channel = channel != nullptr ? channel : "",
                   .mean = mean ? table.at(0, *mean) : NAN};
  gst_structure_get_double(table.structure(), "range-min", &row.low);
  gst_structure_get_double(table.structure(), "range-max", &row.high);
  return row;
}

std::optional<CountedLine> CountedLine::of(const PlacedTable& placed) {
  std::array<double, 4> ends{};
  if (!get_numbers(placed.table.structure(), "count-line", ends)) {
    return std::nullopt;
  }
  CountedLine line{placed.transform.apply({ends[0], ends[1]}),
                   placed.transform.apply({ends[2], ends[3]})};
  gst_structure_get_uint64(placed.table.structure(), "crossings", &line.crossings);
  return line;
}

void CountedLine::write_to(GstStructure* fields) const {
  set_numbers(fields, "count-line", std::array{from.x, from.y, to.x, to.y});
  gst_structure_set(fields, "crossings", G_TYPE_UINT64, crossings, nullptr);
}

}  // namespace cudavision
