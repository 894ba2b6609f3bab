// SPDX-License-Identifier: LGPL-2.1-or-later
#include <algorithm>
#include <utility>

#include "kernels/core/dispatch.h"
#include "kernels/core/group.h"
#include "kernels/core/parallel.h"
#include "kernels/dic/cpu_rows.h"
#include "kernels/dic/steps.h"
#include "kernels/dic/strain.h"

namespace cudavision::dic {
namespace {

void for_each_index(int count, int grain, const auto& work) {
  parallel_for(count, grain, [&](int begin, int end) {
    for (int index = begin; index < end; ++index) {
      work(index);
    }
  });
}

int subsets_per_task(const Job& job) {
  return divide_up(1 << 13, job.square.size * job.square.size);
}

/// Four columns, or four rows, that go through the prefilter together.
using Lanes = float __attribute__((vector_size(16)));
constexpr int lanes = 4;

template <class Pixel>
void prefilter_tile(const Job& job, int tile) {
  constexpr int columns = Spline::tile_width + 2 * run_margin;
  const int left = job.spline.left_of(tile);
  const int top = job.spline.top_of(tile);
  const Basis basis = job.spline.basis;
  float between[columns][Spline::tile_height];
  Lanes run[run_samples];
  for (int x = 0; x < columns; x += lanes) {
    for (int n = 0; n < run_samples; ++n) {
      const Pixel* samples = job.frame.at<Pixel>(left - run_margin + x, top - run_margin + n);
      run[n] = Lanes{1.0F * samples[0], 1.0F * samples[1], 1.0F * samples[2], 1.0F * samples[3]};
    }
    basis.prefilter(run);
    for (int lane = 0; lane < lanes; ++lane) {
      for (int n = 0; n < run_length; ++n) {
        between[x + lane][n] = run[run_margin + n][lane];
      }
    }
  }
  for (int y = 0; y < Spline::tile_height; y += lanes) {
    for (int x = 0; x < Spline::tile_width; x += run_length) {
      for (int n = 0; n < run_samples; ++n) {
        std::memcpy(&run[n], &between[x + n][y], sizeof(Lanes));
      }
      basis.prefilter(run);
      for (int lane = 0; lane < lanes; ++lane) {
        float* coefficients = job.spline.at(left + x, top + y + lane);
        for (int n = 0; n < run_length; ++n) {
          coefficients[n] = run[run_margin + n][lane];
        }
      }
    }
  }
}

template <class Pixel>
void refine_point(const Job& job, int index) {
  const Subset<Pixel> subset = subset_of<Pixel>(job, index, job.points[index]);
  Refiner refiner(job, index);
  while (refiner.is_busy()) {
    refiner.take(job, index, compare_rows(refiner.pairing(subset, job.spline), job.square));
  }
  conclude(job, index, refiner.best());
}

}  // namespace

void pad(const Cpu& /*cpu*/, const correlation::Samples& samples, const Padded& padded) {
  const std::ptrdiff_t bytes = padded.bytes;
  for_each_index(padded.rows, divide_up(1 << 20, padded.row_bytes), [&](int y) {
    const std::uint8_t* from = samples.row(reflect_101_once(y - Padded::lead, samples.height));
    std::uint8_t* to = padded.data + std::ptrdiff_t{y} * padded.row_bytes + Padded::lead * bytes;
    const auto reflect = [&](int begin, int end) {
      for (int x = begin; x < end; ++x) {
        const std::uint8_t* sample = from + reflect_101_once(x, samples.width) * bytes;
        to[x * bytes] = sample[0];
        to[x * bytes + bytes - 1] = sample[bytes - 1];
      }
    };
    reflect(-Padded::lead, 0);
    std::copy_n(from, samples.width * bytes, to);
    reflect(samples.width, padded.row_bytes / padded.bytes - Padded::lead);
  });
}

void take_subsets(const Cpu& /*cpu*/, const Job& job) {
  with_sample_type(job.frame.bytes, [&]<class Pixel>(Pixel) {
    for_each_index(job.count, subsets_per_task(job),
                   [&](int index) { take_subset<Pixel>(SerialGroup{}, job, index); });
  });
}

void aim_searches(const Cpu& /*cpu*/, const Job& job) {
  // On one thread, since points share tiles.
  for (int index = 0; index < job.count; ++index) {
    aim_search(job, index);
  }
}

void locate_by_peaks(const Cpu& /*cpu*/, const Job& job) {
  for_each_index(job.count, 1024, [&](int index) { locate_by_peak(job, index); });
}

void locate_by_icgn(const Cpu& /*cpu*/, const Job& job) {
  with_sample_type(job.frame.bytes, [&]<class Pixel>(Pixel) {
    for_each_index(job.spline.tile_count(), 32, [&](int tile) {
      if (std::exchange(job.spline.tiles_needed[tile], 0) != 0) {
        prefilter_tile<Pixel>(job, tile);
      }
    });
    for_each_index(job.count, subsets_per_task(job),
                   [&](int index) { refine_point<Pixel>(job, index); });
  });
}

const Measurement* collect(const Cpu& cpu, const Job& job, Scratch& storage) {
  auto* table = storage.reserve<Measurement>(cpu, job.count);
  for_each_index(job.count, 1024, [&](int index) {
    table[index] = with_strain(job.measurements, index, job.grid, job.method.strain_window);
  });
  return table;
}

}  // namespace cudavision::dic
