// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/harness/motion.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <random>

#include "kernels/core/parallel.h"

namespace cudavision::bench {
namespace {

constexpr int taps = 6;
constexpr int band_rows = 64;

/// The Lanczos filter that moves a row of samples by `shift`.
struct ShiftFilter {
  explicit ShiftFilter(double shift) : first(static_cast<int>(std::floor(-shift)) - 2) {
    const auto sinc = [](double x) {
      return x == 0 ? 1 : std::sin(std::numbers::pi * x) / (std::numbers::pi * x);
    };
    float total = 0;
    for (int n = 0; n < taps; ++n) {
      const double distance = first + n + shift;
      total += weights[n] = static_cast<float>(sinc(distance) * sinc(distance / 3));
    }
    std::ranges::for_each(weights, [&](float& weight) { weight /= total; });
  }

  [[nodiscard]] float apply(const float* samples, std::size_t step) const {
    float sum = 0;
    for (int n = 0; n < taps; ++n) {
      sum += weights[n] * samples[n * step];
    }
    return sum;
  }

  int first;  ///< The offset of the first tap.
  std::array<float, taps> weights{};
};

void shift_channel(const Channel from, const Channel to, Point shift, float noise, unsigned seed) {
  const ShiftFilter along_x(shift.x / from.subsampling_x);
  const ShiftFilter along_y(shift.y / from.subsampling_y);
  const unsigned white = from.sample.max_value();
  const std::size_t width = from.width;
  parallel_for(from.height, band_rows, [=](int top, int bottom) {
    std::vector<float> row(width + taps);
    std::vector<float> band((bottom - top + taps) * width);
    for (int y = 0; y < bottom - top + taps; ++y) {
      const int source_y = replicate(top + y + along_y.first, from.height);
      for (int x = 0; x < from.width + taps; ++x) {
        row[x] = from.sample.load(from.at(replicate(x + along_x.first, from.width), source_y));
      }
      for (int x = 0; x < from.width; ++x) {
        band[y * width + x] = along_x.apply(&row[x], 1);
      }
    }
    std::mt19937 random(seed * 65536 + top);
    for (int y = top; y < bottom; ++y) {
      for (int x = 0; x < from.width; ++x) {
        float value = along_y.apply(&band[(y - top) * width + x], width);
        if (noise > 0) {
          value += noise * (static_cast<float>(random() & white) - value);
        }
        to.sample.store(to.at(x, y),
                        static_cast<unsigned>(std::clamp<float>(value + 0.5F, 0, white)));
      }
    }
  });
}

HostFrame moved(const HostFrame& picture, Point shift, double noise, unsigned seed) {
  HostFrame result(picture.info);
  const Image from = picture.image();
  for (int c = 0; c < from.channel_count; ++c) {
    shift_channel(from.channels[c], result.image().channels[c], shift, static_cast<float>(noise),
                  seed * Image::max_channels + c);
  }
  return result;
}

}  // namespace

Clip make_clip(const HostFrame& picture, const Motion& motion, std::size_t frames) {
  const double turn = 2 * std::numbers::pi / static_cast<double>(frames);
  const double radius = motion.speed / (2 * std::sin(turn / 2));
  Clip clip;
  for (unsigned n = 0; n < frames; ++n) {
    // Off the axes, so that every frame is interpolated and none is sharper than the rest.
    const double angle = (n + 0.3) * turn;
    clip.shifts.push_back({radius * std::cos(angle), radius * std::sin(angle)});
    clip.frames.push_back(moved(picture, clip.shifts.back(), motion.noise, n));
  }
  return clip;
}

HostFrame shifted(const HostFrame& picture, Point shift) { return moved(picture, shift, 0, 0); }

}  // namespace cudavision::bench
