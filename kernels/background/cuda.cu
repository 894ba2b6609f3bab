// SPDX-License-Identifier: LGPL-2.1-or-later
// The update on the GPU, with the mixtures of four pixels in a thread's registers.
#include "kernels/background/update.h"
#include "kernels/core/launch.cuh"
#include "kernels/core/mask_writer.cuh"

namespace cudavision::background {
namespace {

constexpr int block_size = 128;

/// The mixtures of a quad. They move together, as many components as the fullest has.
struct QuadMixtures {
  Mixture pixels[quad_size] = {};

  __device__ void load(const Pass& pass, int x, int y) {
    const uchar4 counts = *reinterpret_cast<const uchar4*>(pass.count(x, y));
    pixels[0].count = counts.x;
    pixels[1].count = counts.y;
    pixels[2].count = counts.z;
    pixels[3].count = counts.w;
    const int count = fullest();
#pragma unroll
    for (int i = 0; i < max_components; ++i) {
      // The first component need not wait for the counts.
      if (i == 0 || i < count) {
        const auto* const rows = reinterpret_cast<const float4*>(pass.numbers(x, y, i));
        const float4 weights = rows[0];
        const float4 means = rows[pass.pitch / quad_size];
        const float4 variances = rows[2 * (pass.pitch / quad_size)];
        pixels[0].components[i] = {weights.x, means.x, variances.x};
        pixels[1].components[i] = {weights.y, means.y, variances.y};
        pixels[2].components[i] = {weights.z, means.z, variances.z};
        pixels[3].components[i] = {weights.w, means.w, variances.w};
      }
    }
  }

  __device__ void store(const Pass& pass, int x, int y) const {
    *reinterpret_cast<uchar4*>(pass.count(x, y)) =
        make_uchar4(pixels[0].count, pixels[1].count, pixels[2].count, pixels[3].count);
    const int count = fullest();
#pragma unroll
    for (int i = 0; i < max_components; ++i) {
      if (i < count) {
        auto* const rows = reinterpret_cast<float4*>(pass.numbers(x, y, i));
        rows[0] = gather(i, &Component::weight);
        rows[pass.pitch / quad_size] = gather(i, &Component::mean);
        rows[2 * (pass.pitch / quad_size)] = gather(i, &Component::variance);
      }
    }
  }

 private:
  [[nodiscard]] __device__ float4 gather(int index, float Component::* number) const {
    return {pixels[0].components[index].*number, pixels[1].components[index].*number,
            pixels[2].components[index].*number, pixels[3].components[index].*number};
  }

  [[nodiscard]] __device__ int fullest() const {
    return max(max(pixels[0].count, pixels[1].count), max(pixels[2].count, pixels[3].count));
  }
};

template <int Stride, class AnyPass>
__global__ void __launch_bounds__(block_size, std::is_same_v<AnyPass, PlainPass> ? 5 : 4)
    update_quads(const __grid_constant__ QuadReader<Stride> reader,
                 const __grid_constant__ QuadWriter<Stride> writer,
                 const __grid_constant__ AnyPass pass) {
  const int x = (blockIdx.x * block_size + threadIdx.x) * quad_size;
  const int y = blockIdx.y;
  if (x < reader.width()) {
    const Quad quad = reader.read(x, y);
    QuadMixtures mixtures;
    if (!pass.is_first) {
      mixtures.load(pass, x, y);
    }
    unsigned on[1] = {};
#pragma unroll
    for (int i = 0; i < quad_size; ++i) {
      on[0] |= pass.update(mixtures.pixels[i], x + i, y, quad.values[i]) ? 0xFFU << 8 * i : 0;
    }
    mixtures.store(pass, x, y);
    writer.write(x, y, on);
  }
  writer.fill_chroma();
}

template <int Stride, class AnyPass>
void launch_update(const Gpu& gpu, const QuadReader<Stride>& reader,
                   const QuadWriter<Stride>& writer, const AnyPass& pass) {
  const dim3 grid(divide_up(reader.width(), block_size * quad_size), reader.height());
  launch(gpu, update_quads<Stride, AnyPass>, {grid, block_size}, reader, writer, pass);
}

template <class AnyPass>
void update(const Gpu& gpu, const AnyPass& pass, const MaskWriter& mask) {
  write_by_quads(gpu, mask, [&](const auto& reader, const auto& writer) {
    launch_update(gpu, reader, writer, pass);
  });
}

}  // namespace

void run(const Gpu& gpu, const PlainPass& pass, const MaskWriter& mask) { update(gpu, pass, mask); }

void run(const Gpu& gpu, const FullPass& pass, const MaskWriter& mask) { update(gpu, pass, mask); }

}  // namespace cudavision::background
