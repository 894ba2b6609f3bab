// SPDX-License-Identifier: LGPL-2.1-or-later
// Sets the colour test up, and runs it on the CPU.
#include "kernels/threshold/color.h"

#include <vector>

#include "kernels/core/rows.h"
#include "kernels/threshold/methods.h"

namespace cudavision::threshold {
namespace {

/// Fills `values` with a sample of the channel for each pixel of row `y`.
void read_samples(const Channel& channel, int y, std::span<std::uint16_t> stored,
                  std::span<std::uint16_t> values) {
  const Image grey = histogram::as_grey(channel);
  if (channel.subsampling_x == 1) {
    return read_intensities(grey, y / channel.subsampling_y, values.first(channel.width));
  }
  // Native formats subsample by two at most.
  read_intensities(grey, y / channel.subsampling_y, stored.first(channel.width));
  for (std::size_t x = 0; x < static_cast<std::size_t>(channel.width); ++x) {
    values[2 * x] = values[2 * x + 1] = stored[x];
  }
}

void mask_rows_in_color(const Mask& mask, const ColorTest test, int begin, int end) {
  const Image& image = mask.writer.input;
  const std::size_t width = image.width();
  std::vector<std::uint16_t> stored(width);
  std::vector<std::uint16_t> rows[3];
  std::ranges::fill(rows, std::vector<std::uint16_t>(round_up(width, 2)));
  std::vector<std::uint8_t> on_row(width);
  const std::uint16_t* const first = rows[0].data();
  const std::uint16_t* const second = rows[1].data();
  const std::uint16_t* const third = rows[2].data();
  const auto test_all = [width, on = on_row.data()](const auto passes) {
    for (std::size_t x = 0; x < width; ++x) {
      on[x] = passes(x);
    }
  };
  for (int y = begin; y < end; ++y) {
    for (int c = 0; c < std::min(image.channel_count, 3); ++c) {
      read_samples(image.channels[c], y, stored, rows[c]);
    }
    if (image.channel_count < 3) {
      test_all([=](std::size_t x) { return test.passes_yuv(first[x], {}); });
    } else if (image.is_rgb()) {
      test_all([=](std::size_t x) { return test.passes_rgb(first[x], second[x], third[x]); });
    } else {
      test_all([=](std::size_t x) {
        return test.passes_yuv(first[x], test.tint_of(second[x], third[x]));
      });
    }
    mask.write_row(y, on_row);
  }
}

}  // namespace

ColorTest::Ends ColorTest::widened(double low, double high) {
  constexpr double slack = 0x1p-22;
  return {static_cast<float>(low * (1 - slack)), static_cast<float>(high * (1 + slack))};
}

ColorTest::ColorTest(const HsvRange& range, const Colorimetry& colorimetry)
    : factors_(colorimetry.chroma_factors()),
      black_(colorimetry.black),
      neutral_(colorimetry.neutral),
      white_(static_cast<float>(colorimetry.white - colorimetry.black)),
      saturation_(widened(range.saturation.low, range.saturation.high)),
      value_(widened(range.value.low * white_, range.value.high * white_)) {
  const double low = range.hue.low;
  // A hue of 360 is one of 0.
  const double high = range.hue.high == full_turn && low > 0 ? 0 : range.hue.high;
  hue_ = widened(low / (full_turn / 6), high / (full_turn / 6));
  hue_wraps_ = low > high;
}

void mask_in_color(const Cpu& /*cpu*/, const Mask& mask, const ColorTest& test) {
  const Image& image = mask.writer.input;
  parallel_for(image.height(), rows_per_task(image), [&](int begin, int end) {
    run_vectorised([&] { mask_rows_in_color(mask, test, begin, end); });
  });
}

}  // namespace cudavision::threshold
