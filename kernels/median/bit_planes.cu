// SPDX-License-Identifier: LGPL-2.1-or-later
// Selection from bit planes on the GPU. A block has a tile, and a thread a column of its quads.
#include "kernels/median/bit_planes.h"

#include "kernels/core/bands.cuh"

namespace cudavision::median {
namespace {

constexpr int quads_across = tile_side / quad_side;
/// Together they span one row of cells, so that a thread's masks never change.
constexpr int threads = quads_across * cell_rows / quad_side;

struct Routes {
  Route routes[3];
  int count = 0;
};

/// Neighbouring blocks have different channels, so that interleaved ones meet in the cache.
template <class Planes>
__global__ void __launch_bounds__(threads)
    bit_plane_kernel(const Band band, const __grid_constant__ Routes routes,
                     const Parameters parameters) {
  extern __shared__ unsigned words[];
  const Route route = routes.routes[band.x() % routes.count];
  const int left = band.x() / routes.count * tile_side;
  const int top = band.y() * tile_side;
  if (left >= route.input.width || top >= route.input.height) {
    return;
  }
  const Planes planes(words, route, parameters, left, top);
#pragma unroll 1
  for (int cell = threadIdx.x; cell < Planes::cells; cell += threads) {
    planes.fill(cell);
  }
  __syncthreads();

  const int x = threadIdx.x % quads_across * quad_side;
  const int first_y = threadIdx.x / quads_across * quad_side;
  if (left + x >= route.input.width) {
    return;
  }
  // Masks that the compiler sees to be constant stay in registers, where large ones do not fit.
  constexpr bool keeps_masks = Planes::words <= 8;
#pragma unroll 1
  for (int y = first_y; y < min(tile_side, route.input.height - top); y += cell_rows) {
    planes.write_quad(x, y, {x, keeps_masks ? first_y : y, parameters.size});
  }
}

}  // namespace

void filter_channels(const Gpu& gpu, std::span<const Route> routes, const Parameters& parameters) {
  Routes all;
  std::ranges::copy(routes, all.routes);
  all.count = static_cast<int>(routes.size());
  const Channel& largest = routes[0].input;
  const dim3 grid(all.count * divide_up(largest.width, tile_side),
                  divide_up(largest.height, tile_side));
  with_bit_planes<unsigned>(parameters.size, [&](auto type) {
    using Planes = decltype(type)::type;
    constexpr double work_per_word = 6;
    launch_in_bands(gpu, bit_plane_kernel<Planes>,
                    {grid, threads, sizeof(unsigned) * Planes::cells * 8 * largest.sample.bytes},
                    work_per_word * Planes::words * largest.sample.depth * tile_side * tile_side,
                    all, parameters);
  });
}

}  // namespace cudavision::median
