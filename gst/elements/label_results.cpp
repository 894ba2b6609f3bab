// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/elements/label_results.h"

#include <bit>
#include <cstring>

namespace cudavision {
namespace {

constexpr std::size_t basic_columns = 9;

using IntegerPair [[gnu::vector_size(16)]] = std::uint64_t;
using RealPair [[gnu::vector_size(16)]] = double;

/// Exact below 2^52. Before AVX-512, x86 has no instruction for this.
RealPair to_real(IntegerPair values) {
  constexpr double base = 0x1p52;
  return std::bit_cast<RealPair>(values | std::bit_cast<std::uint64_t>(base)) - base;
}

/// The columns that every table has. They equal Region's box() and centroid(), which are slower
/// than working on x and y together. `findings` is a copy, which the stores cannot alias.
void write_basic_columns(label::Findings findings, std::span<double> cells, std::size_t columns) {
  constexpr std::size_t cells_ahead = 256;
  double id = 0;
  for (std::size_t n = 0; n < findings.regions.size(); ++n) {
    const label::Region& region = findings.regions[n];
    const double area = region.area;
    const RealPair corner = to_real(IntegerPair{region.left, region.top});
    const RealPair size = to_real(IntegerPair{region.right, region.bottom}) - corner + 1;
    const RealPair centroid = to_real(IntegerPair{region.sum_x, region.sum_y}) / area;
    const double border = findings.touches_border(n) ? 1 : 0;

    __builtin_prefetch(&cells[std::min(n * columns + cells_ahead, cells.size() - 1)], 1);
    double* const row = &cells[n * columns];
    row[0] = ++id;
    std::memcpy(row + 1, &corner, sizeof corner);
    std::memcpy(row + 3, &size, sizeof size);
    row[5] = area;
    std::memcpy(row + 6, &centroid, sizeof centroid);
    row[8] = border;
  }
}

}  // namespace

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
  const std::size_t rows = findings.regions.size();
  const std::size_t columns = results.columns().size();
  const std::span<double> table = results.set_rows(rows).take_last(rows * columns);
  write_basic_columns(findings, table, columns);
  for (std::size_t n = 0; columns > basic_columns && n < rows; ++n) {
    Cells cells(table.subspan(n * columns, columns).subspan(basic_columns));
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
                shape.solidity, shape.holes, findings.regions[n].area * unit * unit);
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
