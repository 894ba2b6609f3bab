// SPDX-License-Identifier: LGPL-2.1-or-later
// Scores positions sample by sample: for metrics that do not follow from products, and for a
// template with so few positions that tiles of them would leave most of the GPU idle.
#pragma once

#include "kernels/template_match/tile_results.cuh"

namespace cudavision::template_match {

inline constexpr int direct_threads = 256;
inline constexpr int direct_run = 8;

/// A run of positions down a column, whose `sharers` threads split the template's columns.
template <int Bytes>
struct Column {
  static constexpr int samples_in_word = 4 / Bytes;

  const Job& job;
  int x;
  int top;
  int sharers;

  __device__ static unsigned sample(unsigned word, int i) {
    return __byte_perm(word, 0, Bytes == 1 ? 0x4440 + i : 0x4410 + 0x22 * i);
  }

  /// Calls add(n, window's word, template's word, partial sums) for position n of the run and every
  /// word of the template. Samples that take no part are 0 in both. `Partial` must hold the sums
  /// down a column of words.
  template <class Partial, int Count, class Add>
  __device__ void sum(std::uint64_t (&totals)[direct_run][Count], const Add& add) const {
    const int words = divide_up(job.pattern.width, samples_in_word);
    for (int word = threadIdx.x % sharers; word < words; word += sharers) {
      Partial partial[direct_run][Count] = {};
      unsigned window[direct_run];
#pragma unroll
      for (int n = 1; n < direct_run; ++n) {
        window[n] = scene_word(word, n - 1);
      }
#pragma unroll 4
      for (int y = 0; y < job.pattern.height; ++y) {
        const unsigned wanted = __ldg(reinterpret_cast<const unsigned*>(job.pattern.row(y)) + word);
        const unsigned mask = mask_word(word, y);
#pragma unroll
        for (int n = 0; n < direct_run; ++n) {
          window[n] = n + 1 < direct_run ? window[n + 1] : scene_word(word, y + n);
          add(n, window[n] & mask, wanted, partial[n]);
        }
      }
#pragma unroll
      for (int i = 0; i < direct_run * Count; ++i) {
        totals[i / Count][i % Count] += partial[i / Count][i % Count];
      }
    }
    if (sharers == direct_threads) {
      block_sum<direct_threads>(reinterpret_cast<std::uint64_t(&)[direct_run * Count]>(totals));
    } else if (sharers > 1) {
#pragma unroll
      for (int i = 0; i < direct_run * Count; ++i) {
        totals[i / Count][i % Count] = warp_sum(totals[i / Count][i % Count]);
      }
    }
  }

  /// The same, a sample at a time.
  template <class Partial, int Count, class Add>
  __device__ void sum_samples(std::uint64_t (&totals)[direct_run][Count], const Add& add) const {
    sum<Partial>(totals, [&](int n, unsigned seen, unsigned wanted, Partial(&partial)[Count]) {
#pragma unroll
      for (int i = 0; i < samples_in_word; ++i) {
        add(n, sample(seen, i), sample(wanted, i), partial);
      }
    });
  }

 private:
  [[nodiscard]] __device__ unsigned scene_word(int word, int y) const {
    using Sample = std::conditional_t<Bytes == 1, std::uint8_t, std::uint16_t>;
    const auto* const row =
        reinterpret_cast<const Sample*>(job.scene.row(min(top + y, job.scene.height - 1)));
    unsigned packed = 0;
#pragma unroll
    for (int i = 0; i < samples_in_word; ++i) {
      const int column = min(x + word * samples_in_word + i, job.scene.width - 1);
      packed += unsigned{__ldg(row + column)} << 8 * Bytes * i;
    }
    return packed;
  }

  [[nodiscard]] __device__ unsigned mask_word(int word, int y) const {
    using Ones = std::conditional_t<Bytes == 1, unsigned, std::uint16_t>;
    const unsigned bytes = 0xFFU * __ldg(reinterpret_cast<const Ones*>(job.mask.row(y)) + word);
    return Bytes == 1 ? bytes : __byte_perm(bytes, 0, 0x1100);
  }
};

/// Out of line, since kernels have many positions that seldom need it.
static __device__ __noinline__ double cost_from_products(const Scorer& scorer,
                                                         std::uint64_t products, Moments window) {
  return scorer.cost(products, window);
}

/// Metric::ssd stands for all that follow from products.
template <int Bytes, Metric Kind>
__device__ void score_column(const Column<Bytes>& column, double (&costs)[direct_run]) {
  const Job& job = column.job;
  const Scorer& scorer = job.scorer;
  std::uint64_t sums[direct_run][1] = {};
  column.template sum<unsigned>(
      sums, [](int, unsigned seen, [[maybe_unused]] unsigned wanted, auto& partial) {
        if constexpr (Kind == Metric::shd) {
          partial[0] += __popc(seen ^ wanted);
        } else if constexpr (Kind == Metric::sad) {
          partial[0] = Bytes == 1 ? partial[0] + __vsadu4(seen, wanted)
                                  : __sad(seen >> 16, wanted >> 16,
                                          __sad(seen & 0xFFFF, wanted & 0xFFFF, partial[0]));
        } else {
          partial[0] = Bytes == 1 ? __dp4a(seen, 0x01010101U, partial[0])
                                  : partial[0] + (seen >> 16) + (seen & 0xFFFF);
        }
      });

  // NOLINTBEGIN(misc-const-correctness): only some metrics write these.
  std::uint64_t parts[direct_run][2] = {};
  int offsets[direct_run] = {};
  // NOLINTEND(misc-const-correctness)
  if constexpr (Kind == Metric::zsad) {
#pragma unroll
    for (int n = 0; n < direct_run; ++n) {
      offsets[n] = scorer.offset(sums[n][0]);
    }
    column.template sum_samples<unsigned>(parts, [&](int n, int seen, int wanted, auto& partial) {
      partial[0] = __sad(seen - offsets[n], wanted, partial[0]);
      partial[1] = __sad(seen - offsets[n], wanted + 1, partial[1]);
    });
  } else if constexpr (Kind == Metric::lsad) {
    column.template sum_samples<unsigned>(parts, [&](int n, int seen, int wanted, auto& partial) {
      if (scorer.is_above(sums[n][0], seen, wanted)) {
        partial[0] += seen;
        partial[1] += wanted;
      }
    });
  } else if constexpr (Kind == Metric::ssd && Bytes == 1) {
    column.template sum<unsigned>(parts, [](int, unsigned seen, unsigned wanted, auto& partial) {
      partial[0] = __dp4a(seen, wanted, partial[0]);
      partial[1] = __dp4a(seen, seen, partial[1]);
    });
  } else if constexpr (Kind == Metric::ssd) {
    column.template sum_samples<std::uint64_t>(
        parts, [](int, std::uint64_t seen, unsigned wanted, auto& partial) {
          partial[0] += seen * wanted;
          partial[1] += seen * seen;
        });
  }

#pragma unroll
  for (int n = 0; n < direct_run; ++n) {
    const std::uint64_t sum = sums[n][0];
    if constexpr (Kind == Metric::zsad) {
      // Samples that take no part were summed as zeros.
      constexpr int in_word = Column<Bytes>::samples_in_word;
      const std::uint64_t idle =
          round_up(job.pattern.width, in_word) * job.pattern.height - scorer.count;
      costs[n] = scorer.zsad(sum, parts[n][0] - idle * abs(offsets[n]),
                             parts[n][1] - idle * abs(offsets[n] + 1));
    } else if constexpr (Kind == Metric::lsad) {
      costs[n] = scorer.lsad(sum, parts[n][0], parts[n][1]);
    } else if constexpr (Kind == Metric::ssd) {
      costs[n] = cost_from_products(scorer, parts[n][0], {sum, parts[n][1]});
    } else {
      costs[n] = static_cast<double>(sum);
    }
  }
}

template <int Bytes, Metric Kind>
__global__ void __launch_bounds__(direct_threads)
    score_directly(const Band band, const __grid_constant__ Job job, const TileResults results) {
  const int sharers = direct_threads / results.tile_width;
  const Column<Bytes> column{
      job, static_cast<int>(band.x() * results.tile_width + threadIdx.x / sharers),
      static_cast<int>(band.y() * direct_run), sharers};
  Candidate best;
  if (column.x < job.across()) {
    double costs[direct_run];
    score_column<Bytes, Kind>(column, costs);
#pragma unroll
    for (int n = 0; n < direct_run; ++n) {
      if (threadIdx.x % sharers == 0 && column.top + n < job.down()) {
        results.add_cost(job, column.x, column.top + n, costs[n], best);
      }
    }
  }
  results.store_best(band, block_arg_min(best));
}

}  // namespace cudavision::template_match
