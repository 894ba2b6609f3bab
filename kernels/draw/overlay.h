// SPDX-License-Identifier: LGPL-2.1-or-later
// How results look: bright ink with a black rim, which shows on light, dark and grey video alike.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "kernels/draw/canvas.h"
#include "kernels/draw/marks.h"
#include "kernels/draw/plot.h"
#include "kernels/draw/range.h"

namespace cudavision::draw {

enum class Verdict : std::uint8_t { none, passed, failed };

/// What is known of a part beyond its box. What is not is NaN.
struct Part {
  /// Of the turned rectangle that is drawn in place of the box: the template's top left corner
  /// first, and on along its top.
  std::optional<std::array<Point, 4>> corners = {};
  double angle = NAN;
  double length = NAN;
  double breadth = NAN;
  double units_per_pixel = 1;
  double mean = NAN;
};

/// (x, y) is the top left pixel.
struct Box {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;
  std::optional<std::int64_t> id = {};
  std::string_view name = {};
  std::optional<double> score = {};
  bool lost = false;
  Verdict verdict = Verdict::none;
  int part = -1;  ///< Its index in Overlay::parts, if it has one. Plain boxes stay small that way.

  [[nodiscard]] Area area() const { return {x - 0.5, y - 0.5, x + width - 0.5, y + height - 0.5}; }
};

struct CountingLine {
  Line line;
  std::uint64_t total = 0;
};

/// A line whose two directions are counted apart.
struct TwoWayLine {
  int number = 0;
  Line line;
  Point positive_side;  ///< A point on it.
  std::uint64_t positive = 0;
  std::uint64_t negative = 0;
};

struct Zone {
  int number = 0;
  std::vector<Point> corners;  ///< Never empty.
  unsigned occupancy = 0;
};

struct Overlay {
  std::vector<Box> boxes;
  std::vector<Part> parts;
  std::vector<CountingLine> counting_lines;
  std::vector<TwoWayLine> two_way_lines;
  std::vector<Zone> zones;
  std::vector<Point> corners;
  std::vector<Histogram> histograms;
  std::vector<Field> fields;
  std::vector<Gauge> gauges;
  GaugeCurves gauge_curves;  ///< They outlast clear().
  Quantity quantity = Quantity::arrows;
  Range range;

  /// Keeps the memory for the next frame.
  void clear() {
    boxes.clear();
    parts.clear();
    counting_lines.clear();
    two_way_lines.clear();
    zones.clear();
    corners.clear();
    histograms.clear();
    fields.clear();
    gauges.clear();
  }

  /// Null if it has none.
  [[nodiscard]] const Part* part_of(const Box& box) const {
    return box.part < 0 ? nullptr : &parts[box.part];
  }

  /// Replaces what the canvas holds. That is all but the colour map.
  void lay_out(Canvas& canvas, const Style& style) const;
};

}  // namespace cudavision::draw
