// SPDX-License-Identifier: LGPL-2.1-or-later
// The columns and fields of each kind of table, and typed readers for them. Whatever consumes
// results reads them through these.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "gst/results/table.h"
#include "kernels/warp/mapping.h"

namespace cudavision {

/// Whether the table has the columns of that kind, and declares no other. The kinds of a table that
/// declares none are guessed from its columns.
bool is_of_kind(const TableView& table, ResultKind kind);

/// A table, and the way from its coordinates to those of the frame at hand.
struct PlacedTable {
  TableView table;
  warp::Mapping transform = {};
};

/// What all readers share. Each takes a table of its kind, whose structure must outlive it, and
/// gives positions in the frame at hand.
class Rows {
 public:
  [[nodiscard]] std::size_t size() const { return table_.row_count(); }

  /// Starts to bring a row into the cache.
  void prefetch(std::size_t row) const {
    __builtin_prefetch(&table_.row(row).front());
    __builtin_prefetch(&table_.row(row).back());
  }

 protected:
  using Index = std::optional<std::size_t>;

  explicit Rows(const PlacedTable& placed);

  /// Missing if there is no such column.
  [[nodiscard]] double cell(std::size_t row, Index column) const {
    return column ? table_.at(row, *column) : NAN;
  }

  TableView table_;
  warp::Mapping transform_;
  bool has_moved_ = !transform_.is_identity();
  Index x_;
  Index y_;
};

struct BoxRow {
  Box box;
  std::optional<std::int64_t> id;  ///< What people know it by: its track, or else its number.
  bool is_tracked;                 ///< Whether `id` stays with the object from frame to frame.
  bool found;
  double score;
};

/// `x,y,width,height`, and any of `id,track_id,found,score`.
class BoxRows : public Rows {
 public:
  explicit BoxRows(const PlacedTable& placed);

  [[nodiscard]] BoxRow operator[](std::size_t row) const {
    constexpr double largest_exact = 0x1p53;
    const double id = cell(row, id_);
    const bool has_id = std::abs(id) <= largest_exact;
    return {.box = has_moved_ ? transform_.bounds(analysed_box(row)) : analysed_box(row),
            .id = has_id ? std::optional(static_cast<std::int64_t>(id)) : std::nullopt,
            .is_tracked = has_id && has_tracks_,
            .found = cell(row, found_) != 0,
            .score = cell(row, score_)};
  }

  [[nodiscard]] bool has_ids() const { return id_.has_value(); }

 private:
  [[nodiscard]] Box analysed_box(std::size_t row) const {
    return {cell(row, x_), cell(row, y_), cell(row, width_), cell(row, height_)};
  }

  Index width_;
  Index height_;
  Index id_;
  Index found_;
  Index score_;
  bool has_tracks_;
};

/// What is not known is NaN. The numbers are as measured, whatever has moved the picture since.
struct PartRow {
  /// The template's top left, top right, bottom right and bottom left corners, if it has a pose.
  std::optional<std::array<Point, 4>> corners;
  double angle = NAN;  ///< Of that pose.
  double length = NAN;
  double breadth = NAN;
  double mean = NAN;
  std::optional<bool> ok;
};

/// What a table of boxes may say beyond them: `length,breadth` with the field `units-per-pixel`;
/// `mean`; `ok`; and `cx,cy,angle,scale` with the fields `template-width` and `template-height`.
class PartRows : public Rows {
 public:
  explicit PartRows(const PlacedTable& placed);

  /// False if the table has none of these.
  [[nodiscard]] bool has_columns() const { return has_poses_ || length_ || mean_ || ok_; }
  [[nodiscard]] double units_per_pixel() const { return units_per_pixel_; }
  [[nodiscard]] PartRow operator[](std::size_t row) const;

 private:
  [[nodiscard]] std::optional<std::array<Point, 4>> corners(std::size_t row) const;

  Index centre_x_ = table_.column("cx");
  Index centre_y_ = table_.column("cy");
  Index angle_ = table_.column("angle");
  Index scale_ = table_.column("scale");
  Index length_ = table_.column("length");
  Index breadth_ = table_.column("breadth");
  Index mean_ = table_.column("mean");
  Index ok_ = table_.column("ok");
  double units_per_pixel_;
  Size template_;
  bool has_poses_ = false;
};

/// `x,y,score`.
class PointRows : public Rows {
 public:
  explicit PointRows(const PlacedTable& placed) : Rows(placed) {}

  [[nodiscard]] Point operator[](std::size_t row) const {
    return transform_.apply({cell(row, x_), cell(row, y_)});
  }
};

struct FieldRow {
  Point origin;  ///< Where the point was in the first frame.
  Point shift;   ///< How far it has moved, in pixels.
  double u;      ///< As measured: in the table's units, along the axes of the analysed frame.
  double v;
};

/// `x,y,u,v`, and the fields `grid-step` and `units-per-pixel`.
class FieldRows : public Rows {
 public:
  explicit FieldRows(const PlacedTable& placed);

  [[nodiscard]] FieldRow operator[](std::size_t row) const {
    const Point origin{cell(row, x_), cell(row, y_)};
    const double u = cell(row, u_);
    const double v = cell(row, v_);
    const Point shift{u * pixels_per_unit_, v * pixels_per_unit_};
    if (!has_moved_) {
      return {origin, shift, u, v};
    }
    return {transform_.apply(origin), transform_.apply_to_step(origin, shift), u, v};
  }

  using Rows::cell;
  [[nodiscard]] Index column(std::string_view name) const { return table_.column(name); }

  [[nodiscard]] double units_per_pixel() const { return units_per_pixel_; }
  /// How many points each row of the grid has, or 0 if they do not come in whole rows.
  [[nodiscard]] std::size_t grid_columns() const;
  /// The distances between neighbours in a row and in a column of the grid.
  [[nodiscard]] Point grid_steps() const;

 private:
  Index u_;
  Index v_;
  int step_ = 0;
  double units_per_pixel_;
  double pixels_per_unit_;
};

/// What is not known is NaN.
struct GaugeRow {
  std::int64_t id;
  Point from;
  Point to;
  double strain;
};

/// `x1,y1,x2,y2,strain`, and perhaps `id`.
class GaugeRows : public Rows {
 public:
  explicit GaugeRows(const PlacedTable& placed) : Rows(placed) {}

  [[nodiscard]] GaugeRow operator[](std::size_t row) const;

 private:
  Index id_ = table_.column("id");
  Index strain_ = table_.column("strain");
  std::array<Index, 4> ends_{table_.column("x1"), table_.column("y1"), table_.column("x2"),
                             table_.column("y2")};
};

/// The first row's `mean` and its columns from `bin_0` on, and the fields `channel`, `range-min`
/// and `range-max`.
struct HistogramRow {
  /// Nothing if the table has no row.
  static std::optional<HistogramRow> of(const TableView& table);

  std::span<const double> counts;
  std::string_view channel;
  double low = NAN;
  double high = NAN;
  double mean = NAN;
};

/// The fields `count-line` and `crossings`.
struct CountedLine {
  static std::optional<CountedLine> of(const PlacedTable& placed);
  void write_to(GstStructure* fields) const;

  Point from;
  Point to;
  guint64 crossings = 0;
};

}  // namespace cudavision
