// SPDX-License-Identifier: LGPL-2.1-or-later
// The strip kernel for packed frames. Each byte of a pixel is a channel with a tile of its own in
// shared memory. Results replace the top of their tile, and are joined into pixels at the end.
#pragma once

#include <type_traits>

#include "kernels/morphology/strip.cuh"

namespace cudavision::morphology {

/// Each byte of the result is the one that `source_of` names.
template <int Step>
__device__ Packed<Step> gathered(const Packed<Step>& from, const auto& source_of) {
  const auto pair = [&](int byte) {
    const int low = source_of(byte);
    const int high = source_of(byte + 1);
    return __byte_perm(from.words[low / 4], from.words[high / 4], low % 4 | (4 + high % 4) << 4);
  };
  Packed<Step> to;
#pragma unroll
  for (int w = 0; w < to.size; ++w) {
    to.words[w] = __byte_perm(pair(4 * w), pair(4 * w + 2), 0x5410);
  }
  return to;
}

/// From a lane's pixels to one vector for each channel, in the interleaved order.
template <int Step>
__device__ Packed<Step> split(const Packed<Step>& pixels) {
  return gathered(pixels, [](int byte) {
    const int position = byte % vector_bytes;
    const int x = position / 4 * 2 + position % 2 + position % 4 / 2 * Row::size;
    return x * Step + byte / vector_bytes;
  });
}

template <int Step>
__device__ Packed<Step> joined(const Packed<Step>& channels) {
  return gathered(channels, [](int byte) {
    const int x = byte / Step;
    const int position = x % Row::size / 2 * 4 + x / Row::size * 2 + x % 2;
    return byte % Step * vector_bytes + position;
  });
}

/// Calls `use` with the step as a std::integral_constant.
__device__ void with_step(int step, const auto& use) {
  if (step == 2) {
    use(std::integral_constant<int, 2>());
  } else if (step == 3) {
    use(std::integral_constant<int, 3>());
  } else {
    use(std::integral_constant<int, 4>());
  }
}

/// One lane's part of the channels' tiles.
class ChannelTiles {
 public:
  __device__ ChannelTiles(uint4* first, const Planes& frame, const StripJob& job)
      // The few vectors between tiles put the channels of neighbouring lanes into different banks.
      : first_(first), spacing_(job.loaded_rows() * warp_size + 6 - frame.step) {}

  __device__ SharedRows<1> operator[](int channel) const { return {first_ + channel * spacing_}; }

  /// In vectors.
  [[nodiscard]] __device__ int spacing() const { return spacing_; }

 private:
  uint4* first_;
  int spacing_;
};

/// Which of a pixel's bytes are filtered.
__device__ inline Run filtered_channels(const Planes& frame) {
  return {static_cast<int>(frame.copied_bits & 1),
          frame.step - __popc(frame.copied_bits) * frame.step / 32};
}

/// The reverse of `load_tile`: each thread joins its own pixels where they lie, and then
/// neighbouring threads write neighbouring pieces.
template <int Step>
__device__ void store_tiles(const Planes& to, const StripJob& job, const StripPosition& position,
                            const ChannelTiles& tiles) {
  const auto is_copied = [&](int c) { return (to.copied_bits >> 8 * c & 1) != 0; };
  const auto results = [&](int c) { return tiles[c].from(is_copied(c) ? -job.loaded_top() : 0); };
  const int lane = threadIdx.x;
  const int warps = blockDim.y;
  const int rows = min(job.tile_rows, to.height - position.top);
#pragma unroll 1
  for (int row = position.warp; row < rows; row += warps) {
    Packed<Step> channels;
#pragma unroll
    for (int c = 0; c < Step; ++c) {
      const unsigned flip = job.stages[is_copied(c) ? 0 : job.stage_count - 1].flip;
      channels.set_vector(c, results(c).load(row).flipped(flip).vector(0));
    }
    const Packed<Step> pixels = joined(channels);
#pragma unroll
    for (int c = 0; c < Step; ++c) {
      *results(c).from(row).first = pixels.vector(c);
    }
  }
  __syncwarp();

  const int strip_bytes = job.useful_lanes * lane_samples * Step;
  const int start = blockIdx.x * strip_bytes;
  const int bytes = min(strip_bytes, to.row_bytes() - start);
  with_piece_bytes(to, [&](int piece_bytes) {
#pragma unroll 1
    for (int byte = lane * piece_bytes; byte < bytes; byte += warp_size * piece_bytes) {
      const unsigned vector = static_cast<unsigned>(byte) / vector_bytes;
      const uint4* source = results(vector % Step).from(position.warp).first - lane +
                            job.lanes_before + vector / Step;
      std::uint8_t* target = to.row(0, position.top + position.warp) + start + byte;
#pragma unroll 2
      for (int row = position.warp; row < rows; row += warps) {
        if (piece_bytes == vector_bytes) {
          *reinterpret_cast<uint4*>(target) = *source;
        } else {
          store_word(target, reinterpret_cast<const unsigned*>(source)[lane % 4], bytes - byte);
        }
        source += warp_size * warps;
        target += std::ptrdiff_t{to.row_stride} * warps;
      }
    }
  });
}

/// The job's stencils span their origin, so that the tiles hold the channels that pass unchanged.
template <Walk Kind>
__global__ void __launch_bounds__(resident_warps(1, Kind) * warp_size, 1)
    packed_strip_kernel(const __grid_constant__ Planes from, const __grid_constant__ Planes to,
                        const __grid_constant__ StripJob job) {
  extern __shared__ uint4 shared_vectors[];
  const StripPosition position(job);
  const ChannelTiles tiles(shared_vectors + threadIdx.x, from, job);
  const int width = from.width / from.step;
  with_step(from.step, [&](auto step) {
    constexpr int bytes = decltype(step)::value;
    const auto inside = Packed<bytes>::inside(position.x, width, ~0U);
    load_tile<bytes>(from, job, position, tiles[0], tiles.spacing(),
                     [&](const Packed<bytes>& pixels) {
                       return split(pixels.flipped(job.stages[0].flip) & inside);
                     });
  });

  const Run filtered = filtered_channels(from);
  for (int s = 0; s < job.stage_count; ++s) {
    __syncthreads();
    const bool last = s + 1 == job.stage_count;
    const int rows = last ? min(job.tile_rows, to.height - position.top) : job.first_stage_rows();
    const int groups = divide_up(rows, strip_rows_per_warp);
    // The warps go down the tiles together, so no later turn reads the rows that one replaces.
    for (int task = position.warp; task - position.warp < groups * filtered.length;
         task += blockDim.y) {
      const int channel = task / groups;
      const int row = task % groups * strip_rows_per_warp;
      const SharedRows<1> own = tiles[filtered.first + channel].from(row);
      Rows result;
      if (channel < filtered.length) {
        walk<Kind>(job.code_of(s), own, result);
      }
      __syncthreads();
      if (channel < filtered.length && !last) {
        pass_on(result, to, width, job, position, row, own);
      } else if (channel < filtered.length) {
#pragma unroll
        for (int i = 0; i < strip_rows_per_warp; ++i) {
          own.store(i, Packed<1>::of(result[i]));
        }
      }
    }
  }
  __syncthreads();
  with_step(to.step,
            [&](auto step) { store_tiles<decltype(step)::value>(to, job, position, tiles); });
}

}  // namespace cudavision::morphology
