// SPDX-License-Identifier: LGPL-2.1-or-later
// The picture is copied and tinted by the colour map, and then a block paints each tile that
// something touches, a thread for each patch.
#include <algorithm>
#include <bit>
#include <utility>

#include "kernels/core/copy.h"
#include "kernels/core/launch.cuh"
#include "kernels/draw/draw.h"

namespace cudavision::draw {
namespace {

constexpr int patches_across = tile_size / Patch::size;
constexpr int block_size = patches_across * patches_across;
constexpr std::size_t least_list_bytes = 1 << 20;

__global__ void __launch_bounds__(block_size)
    paint_tiles(const __grid_constant__ Surface surface, const Tile* tiles,
                const std::uint32_t* entries, const Primitive* primitives) {
  __shared__ Primitive batch[block_size];
  const Tile tile = tiles[blockIdx.x];
  const int x = tile.left + threadIdx.x % patches_across * Patch::size;
  const int y = tile.top + threadIdx.x / patches_across * Patch::size;
  const bool inside = x < surface.image.width() && y < surface.image.height();
  Patch patch{};
  if (inside) {
    patch.load(surface.image, x, y);
  }
  bool painted = false;
  for (std::uint32_t first = tile.begin; first < tile.end; first += block_size) {
    const unsigned count = min(tile.end - first, block_size);
    if (threadIdx.x < count) {
      batch[threadIdx.x] = primitives[entries[first + threadIdx.x]];
    }
    __syncthreads();
    for (unsigned i = 0; i < count; ++i) {
      const Primitive primitive = batch[i];
      if (primitive.clearance(Patch::centre(x, y)) < Patch::half_diagonal) {
        patch.paint(primitive, surface.black, x, y);
        painted = true;
      }
    }
    __syncthreads();
  }
  if (inside && painted) {
    patch.store(surface.image, x, y);
  }
}

/// `sharers` threads take turns at the rows of each cell.
__global__ void __launch_bounds__(block_size)
    shade_cells(const Mesh mesh, const Node* nodes, int sharers, const LevelPlane plane) {
  const std::size_t thread = std::size_t{blockIdx.x} * block_size + threadIdx.x;
  if (const std::size_t cell = thread / sharers; cell < mesh.cell_count) {
    mesh.shade(nodes, cell, {static_cast<int>(thread % sharers), sharers}, plane);
  }
}

__global__ void __launch_bounds__(block_size)
    tint_patches(const __grid_constant__ Image image, const Ink* palette, const LevelPlane plane) {
  if (const int column = blockIdx.x * block_size + threadIdx.x; column < plane.width) {
    plane.tint(image, palette, column, blockIdx.y);
  }
}

void paint_map(const Gpu& gpu, std::span<const Mesh> meshes, const Node* nodes, const Ink* palette,
               const LevelPlane& plane, const Image& image) {
  check(cudaMemsetAsync(plane.levels, 0, sizeof *plane.levels * plane.width * plane.height,
                        gpu.stream),
        "clear a colour map");
  for (const Mesh& mesh : meshes) {
    const int sharers = std::min(mesh.patches_across_cell(), block_size);
    const auto blocks = static_cast<unsigned>((mesh.cell_count * sharers - 1) / block_size + 1);
    launch(gpu, shade_cells, {blocks, block_size}, mesh, nodes, sharers, plane);
  }
  launch(gpu, tint_patches, {dim3(divide_up(plane.width, block_size), plane.height), block_size},
         image, palette, plane);
}

}  // namespace

void Painter::paint_on(const Gpu& gpu, const Image& input, const Surface& surface) {
  copy_image(gpu, input, surface.image);
  if (tiling_.tiles().empty() && map_.meshes().empty()) {
    return;
  }

  if (!uploaded_) {
    uploaded_ = make_event();
  }
  check(cudaEventSynchronize(uploaded_.get()), "upload an overlay");
  // With room to spare, so that a changing number of results seldom allocates.
  const std::size_t room = std::bit_ceil(
      std::max(least_list_bytes, tiling_.tiles().size_bytes() + tiling_.entries().size_bytes() +
                                     canvas_.primitives().size_bytes() +
                                     map_.palette().size_bytes() + map_.nodes().size_bytes()));
  auto* const staged = lists_.reserve_pinned<std::uint8_t>(room);
  auto* const uploaded = lists_.reserve<std::uint8_t>(gpu, room);
  std::size_t size = 0;
  const auto stage = [&]<class T>(std::span<const T> list) {
    std::copy(list.begin(), list.end(), reinterpret_cast<T*>(staged + size));
    return reinterpret_cast<const T*>(uploaded + std::exchange(size, size + list.size_bytes()));
  };
  // The most strictly aligned first.
  const Primitive* const primitives = stage(canvas_.primitives());
  const Ink* const palette = stage(map_.palette());
  const Node* const nodes = stage(map_.nodes());
  const Tile* const tiles = stage(tiling_.tiles());
  const std::uint32_t* const entries = stage(tiling_.entries());
  check(cudaMemcpyAsync(uploaded, staged, size, cudaMemcpyHostToDevice, gpu.stream),
        "upload an overlay");
  record(uploaded_, gpu.stream);

  if (!map_.meshes().empty()) {
    paint_map(gpu, map_.meshes(), nodes, palette, reserve_levels(gpu, surface.image),
              surface.image);
  }
  if (!tiling_.tiles().empty()) {
    launch(gpu, paint_tiles, {static_cast<unsigned>(tiling_.tiles().size()), block_size}, surface,
           tiles, entries, primitives);
  }
}

}  // namespace cudavision::draw
