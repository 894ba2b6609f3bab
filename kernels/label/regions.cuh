// SPDX-License-Identifier: LGPL-2.1-or-later
// The kernels that turn the strips' pieces into numbered regions.
#pragma once

#include "kernels/core/collectives.cuh"
#include "kernels/imgproc/union_find.cuh"
#include "kernels/label/job.cuh"

namespace cudavision::label {

using imgproc::UnionFind;

inline constexpr int seam_threads = 256;
inline constexpr int seam_columns_per_thread = 4;
inline constexpr int seam_columns = seam_threads * seam_columns_per_thread;
inline constexpr int piece_threads = 1024;

__device__ inline unsigned hash(unsigned key, unsigned slots) {
  return __umulhi(key * 0x9E3779B1U, slots);
}

/// Each block takes a stretch of one seam. It first lists the pairs of pieces that touch, without
/// most repeats, so that a thread seldom has more than one slow walk through global memory.
static __global__ void __launch_bounds__(seam_threads) join_seams(const Job job) {
  constexpr unsigned no_pair = ~0U;
  __shared__ unsigned recent[seam_threads];
  __shared__ unsigned pairs[seam_columns];
  __shared__ unsigned pair_count;
  recent[threadIdx.x] = no_pair;
  if (threadIdx.x == 0) {
    pair_count = 0;
  }
  __syncthreads();
  wait_for_earlier_kernels();

  const LabelMap& map = job.map;
  const int strip = blockIdx.y + 1;
  const int column = blockIdx.x * seam_columns + threadIdx.x * seam_columns_per_thread;
  if (const int w = column / word_bits; w < map.strips.words_per_row()) {
    const Word above = map.words_of(strip, -1)[w];
    const Word below = map.words_of(strip)[w];
    const unsigned touching = contacts(above, below, job.parameters.diagonals);
    unsigned own[seam_columns_per_thread];
#pragma unroll
    for (int i = 0; i < seam_columns_per_thread; ++i) {
      const unsigned bit = 1U << (column % word_bits + i);
      const bool touches = (touching & bit) != 0;
      const unsigned upper = touches ? map.run_pieces_of(strip - 1)[above.run_at(bit)] : no_pair;
      const unsigned lower = touches ? map.run_pieces_of(strip)[below.run_at(bit)] : no_pair;
      own[i] = max(upper, lower) < map.piece_capacity ? upper << 16 | lower : no_pair;
    }
#pragma unroll
    for (const unsigned pair : own) {
      const unsigned slot = hash(pair, seam_threads);
      if (pair != no_pair && atomicExch(&recent[slot], pair) != pair) {
        pairs[atomicAdd(&pair_count, 1)] = pair;
      }
    }
  }
  __syncthreads();

  const UnionFind union_find(map.parents);
  for (unsigned i = threadIdx.x; i < pair_count; i += seam_threads) {
    // Flattening at once spares a latecomer the walk up a chain with a link at every seam.
    union_find.flatten(union_find.unite(map.first_piece(strip - 1) + (pairs[i] >> 16),
                                        map.first_piece(strip) + (pairs[i] & 0xFFFF)));
  }
}

/// Whoever takes a root's area past a limit corrects the count of its strip, so that numbering
/// needs no further pass.
__device__ inline void add_to_root(const Job& job, unsigned root, const PieceSums& sums) {
  const AreaLimits& limits = job.parameters.area;
  const unsigned before = add_atomically(job.sums[root], sums);
  if (const int change = int{limits.admit(before + sums.area)} - int{limits.admit(before)}) {
    atomicAdd(&job.counts[root / job.map.piece_capacity].regions, change);
  }
}

/// Each block adds its strip's pieces to their roots, through a table in shared memory that spares
/// a large region most of its atomics.
static __global__ void __launch_bounds__(piece_threads) gather_pieces(const Job job) {
  constexpr unsigned no_root = ~0U;
  __shared__ unsigned slot_roots[piece_threads];
  __shared__ unsigned slot_words[piece_threads * (sizeof(PieceSums) / sizeof(unsigned))];
  auto* const slots = reinterpret_cast<PieceSums*>(slot_words);
  slot_roots[threadIdx.x] = no_root;
  slots[threadIdx.x] = {};
  __syncthreads();
  wait_for_earlier_kernels();

  const int strip = blockIdx.x;
  const unsigned count = job.pieces_kept(strip);
  for (unsigned i = threadIdx.x; i - threadIdx.x % warp_size < count; i += piece_threads) {
    const unsigned piece = job.map.first_piece(strip) + i;
    const unsigned root = i < count ? UnionFind(job.map.parents).flatten(piece) : piece;
    PieceSums sums;
    if (root != piece) {
      sums.add(job.sums[piece]);
    }
    const int absorbed =
        __popc(__ballot_sync(whole_warp, root != piece && job.parameters.area.admit(sums.area)));
    if (absorbed > 0 && threadIdx.x % warp_size == 0) {
      atomicSub(&job.counts[strip].regions, absorbed);
    }
    combine_in_warp(root, sums);
    if (sums.area > 0) {
      const unsigned slot = hash(root, piece_threads);
      const unsigned owner = atomicCAS(&slot_roots[slot], no_root, root);
      if (owner == no_root || owner == root) {
        add_atomically(slots[slot], sums);
      } else {
        add_to_root(job, root, sums);
      }
    }
  }
  __syncthreads();
  if (slot_roots[threadIdx.x] != no_root) {
    add_to_root(job, slot_roots[threadIdx.x], slots[threadIdx.x]);
  }
}

/// Writes to host memory in aligned pieces of 256 bytes, which cross the bus best.
__device__ inline void send_regions(const Job& job, const Region* staged, unsigned first,
                                    unsigned count) {
  constexpr unsigned parts = sizeof(Region) / sizeof(uint2);
  const unsigned begin = first * parts;
  const unsigned end = min(first + count, job.region_capacity) * parts;
  for (unsigned i = begin - begin % warp_size + threadIdx.x; i < end; i += piece_threads) {
    if (i >= begin) {
      reinterpret_cast<uint2*>(job.regions)[i] = reinterpret_cast<const uint2*>(staged)[i - begin];
    }
  }
}

/// Each block numbers the roots of its strip, and sends their regions to the host.
static __global__ void __launch_bounds__(piece_threads) number_regions(const Job job) {
  using Scan = FixedBlockScan<piece_threads>;
  __shared__ Scan::TempStorage scan;
  __shared__ Region staged[piece_threads];
  __shared__ Outcome so_far;
  if (threadIdx.x == 0) {
    so_far = {};
  }
  __syncthreads();
  wait_for_earlier_kernels();

  const LabelMap& map = job.map;
  const int strip = blockIdx.x;
  const unsigned count = job.pieces_kept(strip);
#pragma unroll 1
  for (int earlier = threadIdx.x; earlier < strip; earlier += piece_threads) {
    const StripCounts counts = job.counts[earlier];
    atomicMax(&so_far.max_pieces, counts.pieces);
    atomicAdd(&so_far.regions, counts.regions);
  }
  __syncthreads();

  unsigned first = so_far.regions;
  for (unsigned i = threadIdx.x; i - threadIdx.x < count; i += piece_threads) {
    const unsigned piece = map.first_piece(strip) + min(i, count - 1);
    const RegionSums sums = job.sums[piece];
    const bool is_root = i < count && map.parents[piece] == piece;
    const bool admitted = is_root && job.parameters.area.admit(sums.area);
    unsigned rank = 0;
    unsigned found = 0;
    Scan(scan).ExclusiveSum(admitted ? 1 : 0, rank, found);
    if (is_root) {
      map.ids[piece] = admitted ? first + rank + 1 : 0;
    }
    if (admitted) {
      staged[rank] = sums.region();
    }
    __syncthreads();
    send_regions(job, staged, first, found);
    first += found;
    __syncthreads();
  }
  if (strip == gridDim.x - 1 && threadIdx.x == 0) {
    *job.outcome = {max(so_far.max_pieces, job.counts[strip].pieces), first};
  }
}

}  // namespace cudavision::label
