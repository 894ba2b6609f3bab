// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/correlation/search.h"

#include "kernels/core/launch.cuh"
#include "kernels/correlation/places.h"
#include "kernels/correlation/score.h"

namespace cudavision::correlation {
namespace {

__device__ float score_at(const Query& query, int x, int y) {
  const Samples& pattern = query.pattern;
  if (x < 0 || y < 0 || x + pattern.width > query.scene.width ||
      y + pattern.height > query.scene.height) {
    return no_score;
  }
  Moments window;
  Moments own;
  std::uint64_t products = 0;
  for (int row = 0; row < pattern.height; ++row) {
    for (int column = 0; column < pattern.width; ++column) {
      const std::uint64_t s = query.scene.at(x + column, y + row);
      const std::uint64_t t = pattern.at(column, row);
      window = {window.sum + s, window.squares + s * s};
      own = {own.sum + t, own.squares + t * t};
      products += s * t;
    }
  }
  return zncc(pattern.width * pattern.height, products, window, own);
}

__global__ void search_directly(const Batch batch, const Query* queries, Peak* peaks) {
  __shared__ unsigned long long best;
  const Query query = queries[blockIdx.x];
  Peak& peak = peaks[blockIdx.x];
  if (threadIdx.x == 0) {
    best = ~0ULL;
    peak = {};
  }
  __syncthreads();
  if (!has_places(batch, query)) {
    return;
  }
  const Rect tried = places_within(query, query.radius);
  for (int i = threadIdx.x; i < tried.width * tried.height; i += blockDim.x) {
    const int x = tried.x + i % tried.width;
    const int y = tried.y + i / tried.width;
    const unsigned bits = __float_as_uint(score_at(query, x, y));
    const unsigned long long falling = bits >> 31 ? bits : 0x7FFFFFFF - bits;
    atomicMin(&best, falling << 32 | tie_rank(x - query.x, y - query.y));
  }
  __syncthreads();
  const int x = query.x + static_cast<int>(best & 511) - largest_radius;
  const int y = query.y + static_cast<int>(best >> 9 & 511) - largest_radius;
  if (const int i = threadIdx.x; i < 9) {
    peak.scores[i / 3][i % 3] = score_at(query, x + i % 3 - 1, y + i / 3 - 1);
  } else if (i == 9) {
    peak.x = x;
    peak.y = y;
  }
}

}  // namespace

void search(const Gpu& gpu, const Batch& batch, const Query* queries, Peak* peaks,
            Scratch& /*scratch*/) {
  check_limits(batch);
  if (batch.count > 0) {
    launch(gpu, search_directly, {dim3(batch.count), 256}, batch, queries, peaks);
  }
}

}  // namespace cudavision::correlation
