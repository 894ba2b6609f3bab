// SPDX-License-Identifier: LGPL-2.1-or-later
// Turns the points of grids into nodes, a vector of them at a time and on several threads.
#include "kernels/draw/color_map.h"

#include <algorithm>
#include <numeric>

#include "kernels/core/parallel.h"
#include "kernels/core/vectorised.h"

namespace cudavision::draw {
namespace {

/// In separate loops, since GCC vectorises none in which arithmetic depends on a choice.
void pack(PointBatch& batch, int count, const Range range, PackedNode* __restrict nodes) {
  constexpr double limit = PackedNode::max_coordinate;
  double steps[PointBatch::capacity];
  for (int i = 0; i < count; ++i) {
    steps[i] = steps_up(batch.value[i], range);
  }
  for (int i = 0; i < count; ++i) {
    const double x = batch.x[i];
    const double y = batch.y[i];
    const double own_steps = steps[i];
    const bool valid = (std::abs(x) < limit) & (std::abs(y) < limit) &
                       (std::abs(batch.value[i]) <= std::numeric_limits<double>::max());
    batch.x[i] = valid ? x : 0;
    batch.y[i] = valid ? y : 0;
    batch.value[i] = valid ? own_steps : -1;
  }
  for (int i = 0; i < count; ++i) {
    nodes[i] = PackedNode({point_at(batch.x[i], batch.y[i]), 1 + static_cast<int>(batch.value[i])});
  }
}

void write_part(const Field& field, int begin, int end, const Range& range, PackedNode* nodes) {
  std::size_t indices[PointBatch::capacity];
  PointBatch batch;
  for (int first = begin; first < end; first += PointBatch::capacity) {
    const int count = std::min(end - first, PointBatch::capacity);
    std::iota(indices, indices + count, static_cast<std::size_t>(first));
    field.point.read(std::span(indices, count), batch);
    pack(batch, count, range, nodes + first);
  }
}

}  // namespace

void ColorMap::lay_out(std::span<const Field> fields, Quantity quantity, const Range& range) {
  constexpr double max_step = 16384;
  meshes_.clear();
  fields_.clear();
  node_count_ = 0;
  range_ = range;
  for (const Field& field : fields) {
    if (quantity == Quantity::arrows || !field.has_cells()) {
      continue;
    }
    const double step = std::clamp(std::max(field.step_x, field.step_y), 1.0, max_step);
    meshes_.push_back({.first_node = node_count_,
                       .columns = static_cast<int>(field.columns),
                       .cell_count = static_cast<int>((field.columns - 1) * (field.rows() - 1)),
                       .step = static_cast<int>(step * subpixels)});
    fields_.push_back(&field);
    node_count_ += field.count;
  }
}

void ColorMap::write_nodes(PackedNode* nodes) const {
  // Small, since one core reads a large table at a fraction of the memory's speed.
  constexpr int nodes_per_task = 1 << 12;
  for (const Field* field : fields_) {
    parallel_for(static_cast<int>(field->count), nodes_per_task, [&](int begin, int end) {
      run_vectorised([&] { write_part(*field, begin, end, range_, nodes); });
    });
    nodes += field->count;
  }
}

}  // namespace cudavision::draw
