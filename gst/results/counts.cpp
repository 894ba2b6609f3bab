// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/results/counts.h"

#include <array>

namespace cudavision {
namespace {

void set_array(GstStructure* fields, const char* name, const auto& items, const auto& value_of) {
  GValue array = G_VALUE_INIT;
  gst_value_array_init(&array, items.size());
  for (const auto& item : items) {
    GValue value = value_of(item);
    gst_value_array_append_and_take_value(&array, &value);
  }
  gst_structure_take_value(fields, name, &array);
}

GValue value_of_points(std::span<const Point> points) {
  std::vector<double> numbers;
  for (const auto& [x, y] : points) {
    numbers.insert(numbers.end(), {x, y});
  }
  return array_of(numbers);
}

/// Null unless the field is an array with a value of that type there.
const GValue* item_of(const GstStructure* fields, const char* name, guint index, GType type) {
  const GValue* array = typed_field(fields, name, GST_TYPE_ARRAY);
  const GValue* item = array != nullptr && index < gst_value_array_get_size(array)
                           ? gst_value_array_get_value(array, index)
                           : nullptr;
  return item != nullptr && G_VALUE_HOLDS(item, type) ? item : nullptr;
}

std::vector<Point> points_in(const GValue* array) {
  std::vector<double> numbers(gst_value_array_get_size(array));
  std::vector<Point> points;
  if (get_numbers(array, numbers)) {
    for (std::size_t n = 0; n + 1 < numbers.size(); n += 2) {
      points.push_back({numbers[n], numbers[n + 1]});
    }
  }
  return points;
}

count::LineTotal total_in(const GValue* value) {
  guint64 positive = 0;
  guint64 negative = 0;
  if (const GstStructure* total = value != nullptr ? gst_value_get_structure(value) : nullptr) {
    gst_structure_get_uint64(total, "positive", &positive);
    gst_structure_get_uint64(total, "negative", &negative);
  }
  return {positive, negative};
}

}  // namespace

void write_counts(GstStructure* fields, std::span<const count::Line> lines,
                  std::span<const count::LineTotal> totals, std::span<const count::Zone> zones,
                  std::span<const unsigned> occupancy) {
  set_array(fields, "lines", lines, [](const count::Line& line) {
    return value_of_points(std::array{line.from, line.to});
  });
  set_array(fields, "totals", totals, [](const count::LineTotal& total) {
    GValue value = G_VALUE_INIT;
    g_value_take_boxed(g_value_init(&value, GST_TYPE_STRUCTURE),
                       gst_structure_new("total", "positive", G_TYPE_UINT64, total.positive,
                                         "negative", G_TYPE_UINT64, total.negative, nullptr));
    return value;
  });
  set_array(fields, "zones", zones,
            [](const count::Zone& zone) { return value_of_points(zone.corners()); });
  set_array(fields, "occupancy", occupancy, [](unsigned things) {
    GValue value = G_VALUE_INIT;
    g_value_set_uint(g_value_init(&value, G_TYPE_UINT), things);
    return value;
  });
}

Counts::Counts(const PlacedTable& placed) {
  const GstStructure* fields = placed.table.structure();
  const auto place = [&](const Point& point) { return placed.transform.apply(point); };
  for (int n = 0; const GValue* line = item_of(fields, "lines", n, GST_TYPE_ARRAY); ++n) {
    if (const std::vector<Point> ends = points_in(line); ends.size() == 2) {
      const Point beside{ends[0].x + ends[1].y - ends[0].y, ends[0].y - ends[1].x + ends[0].x};
      lines.push_back({n + 1, place(ends[0]), place(ends[1]), place(beside),
                       total_in(item_of(fields, "totals", n, GST_TYPE_STRUCTURE))});
    }
  }
  for (int n = 0; const GValue* zone = item_of(fields, "zones", n, GST_TYPE_ARRAY); ++n) {
    if (std::vector<Point> corners = points_in(zone); corners.size() >= 3) {
      std::ranges::transform(corners, corners.begin(), place);
      const GValue* things = item_of(fields, "occupancy", n, G_TYPE_UINT);
      zones.push_back(
          {n + 1, std::move(corners), things != nullptr ? g_value_get_uint(things) : 0});
    }
  }
}

}  // namespace cudavision
