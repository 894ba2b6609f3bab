// SPDX-License-Identifier: LGPL-2.1-or-later
// A group of threads that share one job, so that both processors can run the same code: one thread
// of a CPU, or one block or a few lanes of a GPU. Every member makes every call.
//
//   rank(), size()                 which member this is, and of how many
//   sync()                         waits for all members
//   sum(values)                    gives each member the totals of an array
//   least(value)                   gives each member the least of all; not for blocks
//   for_each(columns, rows, body)  calls body(x, y) in any order, and waits for all; not for lanes
//   once(body)                     waits for all members, and has one of them call body()
#pragma once

#ifdef __CUDACC__
#include "kernels/core/collectives.cuh"
#endif

namespace cudavision {

struct SerialGroup {
  static int rank() { return 0; }
  static int size() { return 1; }
  static void sync() {}
  static void sum(const auto& /*values*/) {}
  static auto least(auto value) { return value; }

  static void for_each(int columns, int rows, const auto& body) {
    for (int y = 0; y < rows; ++y) {
      for (int x = 0; x < columns; ++x) {
        body(x, y);
      }
    }
  }

  static void once(const auto& body) { body(); }
};

#ifdef __CUDACC__
enum class BlockSize { exactly, at_most };

/// A one-dimensional block of whole warps.
template <BlockSize Kind, int Threads>
struct BlockGroup {
  __device__ static int rank() { return static_cast<int>(threadIdx.x); }
  __device__ static int size() {
    return Kind == BlockSize::exactly ? Threads : static_cast<int>(blockDim.x);
  }
  __device__ static void sync() { __syncthreads(); }

  template <class Value, int Count>
  __device__ static void sum(Value (&values)[Count]) {
    block_sum<Threads>(values);
  }

  __device__ static void for_each(int columns, int rows, const auto& body) {
    // Steps of a whole block through the cells in raster order, with no division in the loop.
    const int step_x = size() % columns;
    const int step_y = size() / columns;
    int x = rank() % columns;
    int y = rank() / columns;
    while (y < rows) {
      body(x, y);
      const bool wraps = x + step_x >= columns;
      x += wraps ? step_x - columns : step_x;
      y += wraps ? step_y + 1 : step_y;
    }
    __syncthreads();
  }

  __device__ static void once(const auto& body) {
    __syncthreads();
    if (threadIdx.x == 0) {
      body();
    }
  }
};

/// Neighbouring lanes of a warp, whose other lanes may go their own way.
template <int Lanes>
struct LaneGroup {
  static_assert(Lanes < warp_size && warp_size % Lanes == 0);

  __device__ static int rank() { return static_cast<int>(threadIdx.x % Lanes); }
  __device__ static constexpr int size() { return Lanes; }
  __device__ static void sync() { __syncwarp(members()); }

  template <class Value, int Count>
  __device__ static void sum(Value (&values)[Count]) {
#pragma unroll
    for (Value& value : values) {
      value = warp_reduce<Lanes>(value, [](Value a, Value b) { return a + b; }, members());
    }
  }

  template <class Value>
  __device__ static Value least(Value value) {
    return warp_reduce<Lanes>(value, [](Value a, Value b) { return min(a, b); }, members());
  }

  __device__ static void once(const auto& body) {
    sync();
    if (rank() == 0) {
      body();
    }
  }

 private:
  __device__ static unsigned members() {
    return ((1U << Lanes) - 1) << threadIdx.x % warp_size / Lanes * Lanes;
  }
};
#endif

}  // namespace cudavision
