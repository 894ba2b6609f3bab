// SPDX-License-Identifier: LGPL-2.1-or-later
// The filter on the CPU: for each row, down the input's columns and then along the result.
#include "kernels/core/rows.h"
#include "kernels/gaussian/pass.h"
#include "kernels/imgproc/sample_rows_cpu.h"

namespace cudavision::gaussian {
namespace {

/// So many distances are added in one sweep along a row.
constexpr int sweep_taps = 4;

/// Weights for pairs of samples at each distance, so the centre's is halved. Zeros fill the last
/// sweep.
std::vector<float> pair_weights(double sigma, int subsampling) {
  const std::vector<double> exact = weights_for(sigma, subsampling);
  std::vector<float> weights(exact.begin(), exact.end());
  weights[0] /= 2;
  weights.resize(round_up(weights.size(), sweep_taps));
  return weights;
}

/// `line(offset)` gives the line at that distance, and `pair(one, other, x)` the sum of two lines'
/// values. The small terms come first, while the sums are small enough to keep their bits.
void sum_taps(std::span<const float> weights, const auto& line, const auto& pair, float* sums,
              std::ptrdiff_t width) {
  std::fill_n(sums, width, 0.0F);
  for (int first = static_cast<int>(weights.size()) - sweep_taps; first >= 0; first -= sweep_taps) {
    float weight[sweep_taps];
    decltype(line(0)) before[sweep_taps];
    decltype(line(0)) after[sweep_taps];
    for (int i = 0; i < sweep_taps; ++i) {
      weight[i] = weights[first + i];
      before[i] = line(-first - i);
      after[i] = line(first + i);
    }
    CUDAVISION_INDEPENDENT_ITERATIONS
    for (std::ptrdiff_t x = 0; x < width; ++x) {
      float sum = 0;
      CUDAVISION_UNROLL
      for (int i = 0; i < sweep_taps; ++i) {
        const float term = weight[i] * pair(before[i], after[i], x);
        sum = i == 0 ? term : sum + term;
      }
      sums[x] += sum;
    }
  }
}

/// `value_at(x)` is shifted as the codec's values are.
void store_rounded(auto codec, const SampleRows& rows, std::uint8_t* row, auto value_at) {
  const std::ptrdiff_t width = rows.width();
  const int shift = sizeof codec.value_bits == 1 ? 0 : rows.sample.shift;
  const float scale = 1.0F / static_cast<float>(1 << shift);
  CUDAVISION_INDEPENDENT_ITERATIONS
  for (std::ptrdiff_t x = 0; x < width; ++x) {
    // NOLINTNEXTLINE(bugprone-incorrect-roundings): negative values are clamped, and it vectorises.
    const auto rounded = static_cast<int>(value_at(x) * scale + 0.5F);
    codec.store(row, x, std::min<int>(std::max(rounded, 0) << shift, codec.value_bits));
  }
}

/// Filters the rows from `top` on that `to` has, as if every sample were in `slot`.
void filter_band(auto codec, const Pass& pass, const SampleRows& rows, const SampleRows::Slot& slot,
                 int top, const Plane& to) {
  const std::vector<float> down = pair_weights(pass.parameters.sigma, rows.subsampling_y);
  const std::vector<float> across = pair_weights(pass.parameters.sigma, slot.subsampling_x);
  const auto sharpen = static_cast<float>(pass.parameters.sharpen);
  const int width = rows.width();
  const int margin = static_cast<int>(across.size()) * slot.step;
  std::vector<float> buffer(2 * width + 2 * margin);
  float* const blurred = buffer.data();
  float* const columns = blurred + width + margin;
  for (int y = top; y < top + to.rows; ++y) {
    sum_taps(
        down, [&](int offset) { return rows.input.row(replicate(y + offset, rows.height())); },
        [codec](const std::uint8_t* one, const std::uint8_t* other, std::ptrdiff_t x) {
          return static_cast<float>(codec.load(one, x) + codec.load(other, x));
        },
        columns, width);
    imgproc::replicate_ends(rows, columns, margin);
    sum_taps(
        across, [&](int offset) { return columns + offset * slot.step; },
        [](const float* one, const float* other, std::ptrdiff_t x) { return one[x] + other[x]; },
        blurred, width);

    const auto own = [codec, row = rows.input.row(y)](std::ptrdiff_t x) {
      return static_cast<float>(codec.load(row, x));
    };
    const auto detail = [=](std::ptrdiff_t x) { return sharpen * (own(x) - blurred[x]); };
    std::uint8_t* const row = to.row(y - top);
    if (pass.detail.data != nullptr) {
      for (int x = 0; x < width; ++x) {
        reinterpret_cast<float*>(row)[x] = detail(x);
      }
    } else if (pass.parameters.sharpen > 0) {
      store_rounded(codec, rows, row, [=](std::ptrdiff_t x) { return own(x) + detail(x); });
    } else {
      store_rounded(codec, rows, row, [=](std::ptrdiff_t x) { return blurred[x]; });
    }
  }
}

constexpr int rows_per_band = 32;

}  // namespace

void run(const Cpu& /*cpu*/, const Pass& pass, Workspace& /*workspace*/) {
  for (const SampleRows& rows : pass.planes) {
    imgproc::with_codec(rows, [&](auto codec) {
      parallel_for(rows.height(), rows_per_band, [&](int begin, int end) {
        const auto filter = [&](const SampleRows::Slot& slot, const Plane& to) {
          run_vectorised([&] { filter_band(codec, pass, rows, slot, begin, to); });
        };
        if (const Plane& detail = pass.detail; detail.data != nullptr) {
          filter(rows.slots[0], {detail.row(begin), detail.row_stride, 0, end - begin});
        } else {
          imgproc::write_rows(rows, begin, end - begin, filter);
        }
      });
    });
  }
}

void add_detail(const Cpu& /*cpu*/, const SampleRows& rows, const Plane& detail) {
  imgproc::with_codec(rows, [&](auto codec) {
    const int width = rows.width();
    const int period = rows.period;
    parallel_for(rows.height(), rows_per_band, [&](int begin, int end) {
      std::vector<float> spread(width + SampleRows::max_period);
      const auto add = [&](const SampleRows::Slot& /*slot*/, const Plane& to) {
        for (int y = begin; y < end; ++y) {
          const auto* pixel = reinterpret_cast<const float*>(detail.row(y));
          for (int x = 0; x < width; x += period) {
            std::fill_n(&spread[x], SampleRows::max_period, *pixel++);
          }
          store_rounded(codec, rows, to.row(y - begin),
                        [codec, row = rows.input.row(y), added = spread.data()](std::ptrdiff_t x) {
                          return codec.load(row, x) + added[x];
                        });
        }
      };
      run_vectorised([&] { imgproc::write_rows(rows, begin, end - begin, add); });
    });
  });
}

}  // namespace cudavision::gaussian
