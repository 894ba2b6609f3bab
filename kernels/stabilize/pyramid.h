// SPDX-License-Identifier: LGPL-2.1-or-later
// The two small copies of a frame's intensities that motion is measured on. They have 16 bits
// whatever the frame has, which keeps what averaging gains, and lets the stream change its depth.
#pragma once

#include <algorithm>

#include "kernels/core/memory.h"
#include "kernels/core/steps.h"
#include "kernels/core/transform2d.h"
#include "kernels/imgproc/samples.h"
#include "kernels/stabilize/bars.h"

namespace cudavision::stabilize {

using imgproc::Samples;

/// Sums squares of samples, and scales the sums.
struct Reduce {
  Samples from;
  std::uint16_t* to;
  int to_stride;  ///< In samples.
  int to_width;
  int factor;
  float gain;

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const int x = index % to_width;
    const int y = index / to_width;
    const unsigned total = from.bytes == 2 ? sum<std::uint16_t>(x, y, factor)
                           : factor == 2   ? sum<std::uint8_t>(x, y, 2)
                           : factor == 4   ? sum<std::uint8_t>(x, y, 4)
                                           : sum<std::uint8_t>(x, y, factor);
    to[y * to_stride + x] = static_cast<std::uint16_t>(static_cast<float>(total) * gain);
  }

  /// A constant `side` unrolls the loops.
  template <class Sample>
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned sum(int x, int y, int side) const {
    unsigned total = 0;
    for (int j = 0; j < side; ++j) {
      const auto* row = reinterpret_cast<const Sample*>(from.row(y * side + j));
      for (int i = 0; i < side; ++i) {
        total += row[x * side + i];
      }
    }
    return total;
  }
};

/// The binomial filter of 3x3, for a few rows of a column. Interpolation moves finer detail by
/// hundredths of a sample, which would be tenths of a pixel in a large frame.
struct Soften {
  static constexpr int rows = 8;

  Samples from;
  std::uint16_t* to;  ///< Laid out alike.

  CUDAVISION_HOST_DEVICE void operator()(int index) const {
    const int x = index % from.width;
    const int top = index / from.width * rows;
    const auto filtered = [](const auto& at) { return at(0) + 2 * at(1) + at(2); };
    int sums[rows + 2];
    CUDAVISION_UNROLL
    for (int n = 0; n < rows + 2; ++n) {
      const auto* row =
          reinterpret_cast<const std::uint16_t*>(from.row(replicate(top + n - 1, from.height)));
      sums[n] = filtered([&](int tap) { return row[replicate(x + tap - 1, from.width)]; });
    }
    CUDAVISION_UNROLL
    for (int n = 0; n < rows; ++n) {
      if (top + n < from.height) {
        to[(top + n) * (from.row_stride / 2) + x] =
            filtered([&](int tap) { return sums[n + tap]; }) / 16;
      }
    }
  }
};

/// A plane of 16 bits that owns its samples.
class Level {
 public:
  /// The contents are undefined.
  void resize(const auto& processor, Size parent, int factor) {
    factor_ = factor;
    const Size size{parent.width / factor, parent.height / factor};
    const int stride = round_up(2 * size.width, 16);
    data_ = storage_.reserve<std::uint8_t>(processor, std::size_t{1} * stride * size.height);
    samples_ = {data_, stride, size.width, size.height, 2};
  }

  void reduce(const auto& processor, const Samples& from, unsigned max_value) {
    const auto area = static_cast<float>(factor_ * factor_);
    run_step(processor, samples_.width * samples_.height, 20 + 3 * area,
             Reduce{from, reinterpret_cast<std::uint16_t*>(data_), samples_.row_stride / 2,
                    samples_.width, factor_, UINT16_MAX / (area * static_cast<float>(max_value))});
  }

  /// `from` has the same size.
  void soften(const auto& processor, const Level& from) {
    run_step(processor, samples_.width * divide_up(samples_.height, Soften::rows), 200,
             Soften{from.samples_, reinterpret_cast<std::uint16_t*>(data_)});
  }

  /// Waits for a copy that the host can read.
  Samples fetch(const auto& processor, Scratch& storage) const {
    const std::size_t bytes = std::size_t{1} * samples_.row_stride * samples_.height;
    auto* const data = reserve_result<std::uint8_t>(processor, storage, bytes);
    download(processor, data, samples_.data, bytes, "measure the motion");
    wait(processor, "measure the motion");
    Samples copy = samples_;
    copy.data = data;
    return copy;
  }

  [[nodiscard]] const Samples& samples() const { return samples_; }
  [[nodiscard]] Size size() const { return {samples_.width, samples_.height}; }
  [[nodiscard]] int factor() const { return factor_; }
  [[nodiscard]] Image image() const { return samples_.image(16); }

  /// From its samples to those that it was reduced from.
  [[nodiscard]] Transform2d to_parent() const {
    const double scale = factor_;
    return {{scale, 0, (scale - 1) / 2, 0, scale, (scale - 1) / 2, 0, 0, 1}};
  }

  /// A motion of this level, as one of that plane.
  [[nodiscard]] Transform2d in_parent(const Transform2d& motion) const {
    return to_parent() * motion * to_parent().inverse();
  }

 private:
  Scratch storage_;
  std::uint8_t* data_ = nullptr;
  Samples samples_;
  int factor_ = 1;
};

struct Pyramid {
  Level fine;    ///< Of up to about 960x540 samples.
  Level coarse;  ///< Of about 160x90.
  Bars bars;     ///< Of the coarse plane.

  void resize(const auto& processor, Size frame) {
    // A frame that is very thin keeps enough rows for patches.
    const auto limited = [](double factor, Size from) {
      constexpr int fewest_rows = 48;
      const int most = std::max(std::min(from.width, from.height) / fewest_rows, 1);
      return std::clamp(static_cast<int>(factor), 1, most);
    };
    const auto side = [](Size plane) { return std::sqrt(plane.width * plane.height); };
    fine.resize(processor, frame, limited(std::ceil(side(frame) / 730), frame));
    coarse.resize(processor, fine.size(),
                  limited(std::round(side(fine.size()) / 120), fine.size()));
  }

  void build(const auto& processor, const Samples& frame, unsigned max_value, Level& spare) {
    spare.resize(processor, {frame.width, frame.height}, fine.factor());
    spare.reduce(processor, frame, max_value);
    fine.soften(processor, spare);
    coarse.reduce(processor, fine.samples(), UINT16_MAX);
  }
};

}  // namespace cudavision::stabilize
