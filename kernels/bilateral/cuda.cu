// SPDX-License-Identifier: LGPL-2.1-or-later
// Chooses the kernel, and its way of weighing, for a pass.
#include "kernels/bilateral/sweep.cuh"
#include "kernels/bilateral/tiled.cuh"

namespace cudavision::bilateral {
namespace {

/// Above this, loads and stores are too small a part of the work to repay another kernel.
constexpr int max_packed_radius = 4;

static_assert(TileShape<TabulatedWeights>::min_radius_y <= max_sweep_radius);

bool can_tabulate(const Gpu& gpu, const Pass& pass, std::size_t shared_bytes) {
  return pass.inputs[0].sample.bytes == 1 && shared_bytes <= gpu.shared_bytes_per_block;
}

bool has_packed_quads(const Pass& pass) {
  const auto packed = [](const Channel& channel) {
    const std::uintptr_t bits =
        reinterpret_cast<std::uintptr_t>(channel.data) | channel.row_stride | channel.width;
    return channel.pixel_stride == 1 && bits % quad_size == 0;
  };
  return std::all_of(pass.inputs, pass.inputs + pass.channel_count, packed) &&
         std::all_of(pass.outputs, pass.outputs + pass.channel_count, packed);
}

template <int RadiusX, int RadiusY>
bool try_sweep(const Gpu& gpu, const Pass& pass) {
  using Shape = StripShape<RadiusX, RadiusY>;
  constexpr bool can_pack = RadiusX == RadiusY && RadiusY <= max_packed_radius;
  if (pass.window.radius_x > RadiusX || pass.window.radius_y > RadiusY) {
    return false;
  }
  if (!can_tabulate(gpu, pass, TabulatedWeights::shared_bytes + ring_bytes<Shape>)) {
    launch_sweep<ComputedWeights, Shape>(gpu, pass);
  } else if (can_pack && has_packed_quads(pass)) {
    launch_sweep<TabulatedWeights, Shape, can_pack>(gpu, pass);
  } else {
    launch_sweep<TabulatedWeights, Shape>(gpu, pass);
  }
  return true;
}

}  // namespace

void run(const Gpu& gpu, const Pass& pass) {
  // By area. The narrow windows are for 4:2:2 chroma.
  for (const auto try_shape :
       {try_sweep<1, 1>, try_sweep<1, 2>, try_sweep<2, 2>, try_sweep<2, 3>, try_sweep<2, 4>,
        try_sweep<3, 3>, try_sweep<4, 4>, try_sweep<3, 6>, try_sweep<5, 5>, try_sweep<4, 8>,
        try_sweep<6, 6>, try_sweep<7, 7>, try_sweep<8, 8>}) {
    if (try_shape(gpu, pass)) {
      return;
    }
  }
  if (can_tabulate(gpu, pass, TileShape<TabulatedWeights>::shared_bytes(pass.window))) {
    launch_tiled<TabulatedWeights>(gpu, pass);
  } else {
    launch_tiled<ComputedWeights>(gpu, pass);
  }
}

}  // namespace cudavision::bilateral
