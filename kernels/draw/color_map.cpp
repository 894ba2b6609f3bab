// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/draw/color_map.h"

#include "kernels/core/parallel.h"

namespace cudavision::draw {
namespace {

/// Evenly spaced, with luma that rises steadily, so that the order survives a loss of chroma.
constexpr std::array<Color, 7> stops = {{{0.12F, 0.0F, 0.35F},
                                         {0.1F, 0.17F, 0.85F},
                                         {0.0F, 0.48F, 0.85F},
                                         {0.0F, 0.72F, 0.55F},
                                         {0.45F, 0.83F, 0.1F},
                                         {1.0F, 0.8F, 0.05F},
                                         {1.0F, 0.96F, 0.78F}}};

Color color_at(float share) {
  const float place = share * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  const auto part = [&](float Color::* of) {
    return std::lerp(stops[below].*of, stops[below + 1].*of, place - static_cast<float>(below));
  };
  return {part(&Color::red), part(&Color::green), part(&Color::blue)};
}

Node node_for(const FieldPoint& point, const Range& range) {
  // Keeps the mesh's arithmetic in range.
  constexpr double farthest = 1 << 20;
  if (!(std::abs(point.x()) < farthest && std::abs(point.y()) < farthest &&
        std::isfinite(point.value))) {
    return {};
  }
  return {point_at(point.x(), point.y()), level_of(point.value, range)};
}

}  // namespace

Palette palette_for(const Style& style) {
  Palette palette;
  for (int i = 0; i < palette_size; ++i) {
    const float share = static_cast<float>(i) / (palette_size - 1);
    palette[i] =
        ink_for(style.image, style.is_grey() ? Color{share, share, share} : color_at(share));
  }
  return palette;
}

void ColorMap::build(std::span<const Field> fields, Quantity quantity, const Range& range,
                     const Image& image) {
  constexpr int nodes_per_task = 1 << 14;
  constexpr double largest_step = 16384;
  meshes_.clear();
  std::size_t node_count = 0;
  for (const Field& field : fields) {
    if (quantity == Quantity::arrows || !field.has_cells()) {
      continue;
    }
    const double step = std::clamp(std::max(field.step_x, field.step_y), 1.0, largest_step);
    meshes_.push_back({.first_node = node_count,
                       .columns = field.columns,
                       .cell_count = (field.columns - 1) * (field.rows() - 1),
                       .step = static_cast<int>(step * subpixels)});
    nodes_.resize(std::max(nodes_.size(), node_count + field.count));
    parallel_for(static_cast<int>(field.count), nodes_per_task, [&](int begin, int end) {
      for (int i = begin; i < end; ++i) {
        nodes_[node_count + i] = node_for(field.point(i), range);
      }
    });
    node_count += field.count;
  }
  nodes_.resize(node_count);
  if (!meshes_.empty()) {
    palette_ = palette_for(Style(image));
  }
}

}  // namespace cudavision::draw
