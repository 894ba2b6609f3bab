// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/warp/resize.h"

#include <span>

#include "kernels/core/dispatch.h"
#include "kernels/core/parallel.h"
#include "kernels/core/vectorised.h"

namespace cudavision::warp {
namespace {

/// The runs of all columns or rows.
struct Runs {
  Runs(const Pass& pass, Axis axis)
      : count(axis == Axis::down ? pass.to.height : pass.to.width),
        firsts(count),
        weights(static_cast<std::size_t>(count) * longest_run(pass, axis)) {
    const auto weigh = pass.taps == 2 ? weigh_run<2> : weigh_run<4>;
    for (int n = 0; n < count; ++n) {
      const Run run = weigh(pass, axis, n, &weights[n], count);
      firsts[n] = run.first;
      length = std::max(length, run.length);
    }
  }

  [[nodiscard]] const float* weights_of(int tap) const {
    return &weights[std::size_t{1} * tap * count];
  }

  int count;
  int length = 0;  ///< Of the longest.
  std::vector<int> firsts;
  std::vector<float> weights;
};

template <class Sample>
void add_row(const Pass& pass, int y, float weight, std::vector<float>& sums) {
  const std::uint8_t* row = pass.from.at(0, y);
  const SampleFormat sample = pass.sample;
  const std::size_t count = static_cast<std::size_t>(pass.from.width) * pass.channels;
  float* const to = sums.data();
  const auto add = [&](std::size_t step) {
    for (std::size_t n = 0; n < count; ++n) {
      Sample word = 0;
      std::memcpy(&word, row + n * step, sizeof word);
      to[n] += weight * as_tap(sizeof word == 1 ? word : sample.decode(word));
    }
  };
  // With a constant step the loop takes whole vectors.
  pass.channel_stride == sizeof(Sample) ? add(sizeof(Sample)) : add(pass.channel_stride);
}

template <class Sample>
void store_row(const SampleFormat sample, std::span<const float> values, std::uint8_t* out,
               std::size_t step) {
  const auto store = [&](std::size_t constant_step) {
    for (std::size_t n = 0; n < values.size(); ++n) {
      const auto word = static_cast<Sample>(sample.encode(rounded(values[n], sample.max_value())));
      std::memcpy(out + n * constant_step, &word, sizeof word);
    }
  };
  step == sizeof(Sample) ? store(sizeof(Sample)) : store(step);
}

template <class Sample>
void resize_rows(const Pass& pass, const Runs& across, const Runs& down, int top, int bottom) {
  const int channels = pass.channels;
  std::vector<float> sums(std::size_t{1} * (pass.from.width + across.length) * channels);
  std::vector<float> values(across.count);
  for (int y = top; y < bottom; ++y) {
    std::ranges::fill(sums, 0);
    for (int tap = 0; tap < down.length; ++tap) {
      if (const float weight = down.weights_of(tap)[y]; weight != 0) {
        add_row<Sample>(pass, down.firsts[y] + tap, weight, sums);
      }
    }
    for (int c = 0; c < channels; ++c) {
      std::ranges::fill(values, 0);
      for (int tap = 0; tap < across.length; ++tap) {
        const float* const weights = across.weights_of(tap);
        const float* const from = &sums[tap * channels + c];
        CUDAVISION_INDEPENDENT_ITERATIONS
        for (int x = 0; x < across.count; ++x) {
          const int first = across.firsts[x] * channels;
          values[x] += weights[x] * from[first];
        }
      }
      store_row<Sample>(pass.sample, values,
                        pass.to.at(0, y) + std::ptrdiff_t{c} * pass.channel_stride,
                        pass.to.pixel_stride);
    }
  }
}

}  // namespace

bool shrinks_along_axes(const Pass& pass) {
  const double* m = pass.matrix;
  const auto is_in_range = [](double step) {
    return step >= 0x1p-15 && step <= longest_resize_step;
  };
  return pass.taps > 1 && pass.replicates && !pass.has_lens && m[1] == 0 && m[3] == 0 &&
         m[6] == 0 && m[7] == 0 && m[8] == 1 && is_in_range(m[0]) && is_in_range(m[4]) &&
         std::max(m[0], m[4]) > longest_plain_step &&
         std::abs(m[2]) + std::abs(m[5]) < furthest_position;
}

void resize(const Cpu& /*cpu*/, const Pass& pass) {
  const Runs across(pass, Axis::across);
  const Runs down(pass, Axis::down);
  constexpr int rows_per_task = 32;
  parallel_for(pass.to.height, rows_per_task, [&](int top, int bottom) {
    with_sample_type(pass.sample.bytes, [&](auto sample) {
      run_vectorised([&] { resize_rows<decltype(sample)>(pass, across, down, top, bottom); });
    });
  });
}

}  // namespace cudavision::warp
