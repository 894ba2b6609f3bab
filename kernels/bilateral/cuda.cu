// SPDX-License-Identifier: LGPL-2.1-or-later
// Chooses the kernel, and its way of weighing, for a pass.
#include "kernels/bilateral/sweep.cuh"
#include "kernels/bilateral/tiled.cuh"

namespace cudavision::bilateral {
namespace {

bool table_serves(const Gpu& gpu, const Pass& pass, std::size_t other_shared_bytes) {
  return pass.inputs[0].sample.bytes == 1 &&
         TabulatedWeights::shared_bytes + other_shared_bytes <= gpu.shared_bytes_per_block;
}

template <int RadiusX, int RadiusY>
bool sweep_if_radii_match(const Gpu& gpu, const Pass& pass) {
  if (pass.window.radius_x != RadiusX || pass.window.radius_y != RadiusY) {
    return false;
  }
  if (table_serves(gpu, pass, SweepShape<RadiusX, RadiusY>::ring_bytes)) {
    launch_sweep<TabulatedWeights, RadiusX, RadiusY>(gpu, pass);
  } else {
    launch_sweep<ComputedWeights, RadiusX, RadiusY>(gpu, pass);
  }
  return true;
}

/// Covers square windows, and the half-width ones of 4:2:2 chroma.
template <int Radius>
bool sweep_up_to(const Gpu& gpu, const Pass& pass) {
  if constexpr (Radius == 0) {
    return false;
  } else {
    return sweep_if_radii_match<Radius, Radius>(gpu, pass) ||
           sweep_if_radii_match<divide_up(Radius, 2), Radius>(gpu, pass) ||
           sweep_up_to<Radius - 1>(gpu, pass);
  }
}

}  // namespace

void run(const Gpu& gpu, const Pass& pass) {
  if (sweep_up_to<max_sweep_radius>(gpu, pass)) {
    return;
  }
  if (table_serves(gpu, pass, TileShape::bytes(pass.window))) {
    launch_tiled<TabulatedWeights>(gpu, pass);
  } else {
    launch_tiled<ComputedWeights>(gpu, pass);
  }
}

}  // namespace cudavision::bilateral
