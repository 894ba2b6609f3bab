// SPDX-License-Identifier: LGPL-2.1-or-later
// The CUDA back end: stages a frame's lists in pinned memory, and launches the kernels.
#include <algorithm>

#include "kernels/core/copy.h"
#include "kernels/draw/draw.h"
#include "kernels/draw/paint_tiles.cuh"
#include "kernels/draw/prepare_frame.cuh"

namespace cudavision::draw {
namespace {

constexpr int shade_block_size = 128;

/// The threads that share a cell: one for each column of patches, in each of several bands of rows.
struct Sharers {
  int columns;
  int bands;
};

__global__ void __launch_bounds__(shade_block_size, 8)
    shade_cells(const Mesh mesh, const PackedNode* nodes, Sharers sharers, const LevelPlane plane) {
  const unsigned thread = blockIdx.x * shade_block_size + threadIdx.x;
  const int cell = thread / sharers.columns;
  const int column = thread % sharers.columns;
  if (cell < mesh.cell_count) {
    mesh.shade(nodes, cell, {column, sharers.columns, static_cast<int>(blockIdx.y), sharers.bands},
               plane);
  }
}

void shade(const Gpu& gpu, const Mesh& mesh, const PackedNode* nodes, const LevelPlane& plane) {
  constexpr int rows_per_thread = 16;
  // Reached only by a grid much larger than the picture.
  constexpr int max_threads = 1 << 28;
  const int budget = std::max(max_threads / mesh.cell_count, 1);
  const int columns = std::min(mesh.patches_across_cell(), budget);
  const int bands = std::min(divide_up(columns, rows_per_thread), budget / columns);
  const dim3 grid(divide_up(mesh.cell_count * columns, shade_block_size), bands);
  launch(gpu, shade_cells, {grid, shade_block_size}, mesh, nodes, Sharers{columns, bands}, plane);
}

Plane as_row(void* data, std::size_t bytes) {
  return {static_cast<std::uint8_t*>(data), 0, static_cast<int>(bytes), 1};
}

/// Leaves the copy to the preparation, unless some rows are not aligned for it.
void copy_picture(const Gpu& gpu, const Image& input, const Image& output,
                  Preparation& preparation) {
  for (int c = 0; c < input.channel_count; ++c) {
    if (!plane_of(input, c).is_aligned(VectorCopy::vector_bytes) ||
        !plane_of(output, c).is_aligned(VectorCopy::vector_bytes)) {
      copy_image(gpu, input, output);
      return;
    }
  }
  for (int c = 0; c < input.channel_count; ++c) {
    if (leads_plane(input, c)) {
      preparation.add({plane_of(input, c), plane_of(output, c)});
    }
  }
}

void paint_all_tiles(const Gpu& gpu, const PaintJob& job) {
  const Image& image = job.surface.image;
  const bool is_420 = image.channel_count > 1 && image.channels[1].subsampling_y > 1;
  const auto kernel = image.channels[0].sample.bytes == 1
                          ? (is_420 ? paint_tiles<1, true> : paint_tiles<1, false>)
                          : (is_420 ? paint_tiles<2, true> : paint_tiles<2, false>);
  // Every primitive may cross a tile, and then touches a part of it.
  constexpr double work_per_primitive = 1000;
  launch_in_bands(gpu, kernel, {dim3(job.masks.columns, job.masks.rows), paint_block_size},
                  work_per_primitive * TileMasks::word_bits * (job.masks.word_count + 1), job);
}

}  // namespace

void Painter::paint_on(const Gpu& gpu, const Image& input, const Surface& surface,
                       const Style& style) {
  const Image& output = surface.image;
  const std::span<const Primitive> primitives = canvas_.primitives();
  if (primitives.empty() && map_.meshes().empty()) {
    copy_image(gpu, input, output);
    return;
  }

  Staging& staging = staging_[frames_staged_++ % staging_.size()];
  if (!staging.read) {
    staging.read = make_event();
  }
  check(cudaEventSynchronize(staging.read.get()), "draw an earlier frame");

  const std::size_t capacity = capacity_for(primitives.size());
  auto* const staged = staging.primitives.reserve_pinned<Primitive>(capacity);
  std::copy(primitives.begin(), primitives.end(), staged);
  auto* const fields = fields_.reserve<DistanceField>(gpu, capacity);
  PaintJob job{surface, reserve_masks(gpu, output), fields, {}, nullptr};
  Preparation preparation(
      {staged, static_cast<int>(primitives.size()), output.size(), job.masks, fields});

  const PackedNode* nodes = nullptr;
  if (!map_.meshes().empty()) {
    // The palette, and then the nodes.
    static_assert(sizeof(Ink) == sizeof(PackedNode));
    const std::size_t count = palette_size + map_.node_count();
    auto* const on_host = staging.map_data.reserve_pinned<Ink>(capacity_for(count));
    auto* const on_device = map_data_.reserve<Ink>(gpu, capacity_for(count));
    std::copy(style.palette.begin(), style.palette.end(), on_host);
    map_.write_nodes(reinterpret_cast<PackedNode*>(on_host + palette_size));
    job.palette = on_device;
    nodes = reinterpret_cast<const PackedNode*>(on_device + palette_size);
    job.plane = reserve_levels(gpu, output);

    const std::size_t bytes = round_up(count * sizeof(Ink), VectorCopy::vector_bytes);
    preparation.add({as_row(on_host, bytes), as_row(on_device, bytes)});
    preparation.add(
        {{}, as_row(job.plane.levels, sizeof(unsigned) * job.plane.width * job.plane.height)});
  }
  copy_picture(gpu, input, output, preparation);

  launch(gpu, prepare_frame, {preparation.blocks(), prepare_block_size}, preparation);
  for (const Mesh& mesh : map_.meshes()) {
    shade(gpu, mesh, nodes, job.plane);
  }
  paint_all_tiles(gpu, job);
  record(staging.read, gpu.stream);
}

}  // namespace cudavision::draw
