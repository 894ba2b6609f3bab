// SPDX-License-Identifier: LGPL-2.1-or-later
// Which colours belong to a box, and which to its surroundings: a histogram of each, as in Staple.
// Unlike the filter, they do not change when the object bends or turns.
#pragma once

#include "kernels/core/steps.h"
#include "kernels/tracker/dcf/window.h"

namespace cudavision::tracker::dcf {

inline constexpr int colour_bins = colour_levels * colour_levels * colour_levels;
inline constexpr int colour_samples_per_cell = 2;
inline constexpr int colour_samples = cells * colour_samples_per_cell;

/// Parts from 0 to 1.
struct Rgb {
  float red;
  float green;
  float blue;

  [[nodiscard]] CUDAVISION_HOST_DEVICE int bin() const {
    const auto level = [](float part) {
      return clamp_to(static_cast<int>(part * colour_levels), 0, colour_levels - 1);
    };
    return (level(red) * colour_levels + level(green)) * colour_levels + level(blue);
  }
};

/// Reads any format alike, so that what was learnt outlasts a change of caps.
class ColourReader {
 public:
  ColourReader() = default;

  explicit ColourReader(const Image& image) : image_(image) {
    const Colorimetry& stored = image.colorimetry;
    level_ = 1 / static_cast<float>(stored.white - stored.black);
    red_of_v_ = stored.red_span() / static_cast<float>(stored.chroma_span);
    blue_of_u_ = stored.blue_span() / static_cast<float>(stored.chroma_span);
    green_of_red_ = -stored.green_difference(1, 0);
    green_of_blue_ = -stored.green_difference(0, 1);
  }

  /// Of the nearest pixel of the frame.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Rgb at(float x, float y) const {
    const auto nearest = [](float position, int pixels) {
      return static_cast<int>(clamp_to(position, 0.0F, static_cast<float>(pixels - 1)));
    };
    const int column = nearest(x, image_.width());
    const int row = nearest(y, image_.height());
    const auto above = [&](const Channel& channel, int zero) {
      // Subsampling is by 1, 2 or 4.
      const unsigned value = channel.sample.load(
          channel.at(column >> channel.subsampling_x / 2, row >> channel.subsampling_y / 2));
      return static_cast<float>(static_cast<int>(value) - zero);
    };
    const int black = image_.colorimetry.black;
    const int neutral = image_.colorimetry.neutral;
    const float first = above(image_.channels[0], black) * level_;
    if (image_.channel_count < 3) {
      return {first, first, first};
    }
    if (image_.is_rgb()) {
      return {first, above(image_.channels[1], black) * level_,
              above(image_.channels[2], black) * level_};
    }
    const float blue = above(image_.channels[1], neutral) * blue_of_u_;
    const float red = above(image_.channels[2], neutral) * red_of_v_;
    return {first + red, first - green_of_red_ * red - green_of_blue_ * blue, first + blue};
  }

  /// Of one of a window's colour samples.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Rgb at(const SearchWindow& window, int x, int y) const {
    const auto position = [](int index) {
      return (static_cast<float>(index) + 0.5F) / colour_samples_per_cell;
    };
    return at(window.x.pixel(position(x)), window.y.pixel(position(y)));
  }

 private:
  Image image_;
  float level_ = 0;
  float red_of_v_ = 0;
  float blue_of_u_ = 0;
  float green_of_red_ = 0;
  float green_of_blue_ = 0;
};

struct ColourCounts {
  int inside[colour_bins];
  int around[colour_bins];
};

class ColourModel {
 public:
  /// How likely a colour is to be the object's. One that was never seen is not.
  [[nodiscard]] CUDAVISION_HOST_DEVICE float likelihood(const Rgb& colour) const {
    const Shares shares = shares_[colour.bin()];
    return shares.inside / (shares.inside + shares.around + rare_share);
  }

  /// A `rate` of 1 forgets all that was there.
  CUDAVISION_HOST_DEVICE void learn(const auto& group, const ColourReader& frame,
                                    const SearchWindow& window, float rate, ColourCounts& counts) {
    group.for_each(colour_bins, 1,
                   [&](int bin, int /*y*/) { counts.inside[bin] = counts.around[bin] = 0; });
    int totals[2] = {};
    group.for_each(colour_samples, colour_samples, [&](int x, int y) {
      // In cells beyond the box's edge.
      const auto beyond = [](const WindowAxis& axis, int index, float scale) {
        return fabsf(static_cast<float>(2 * index + 1 - colour_samples)) /
                   (2 * colour_samples_per_cell) -
               axis.box * scale / 2;
      };
      const float distance = max_of(beyond(window.x, x, 1), beyond(window.y, y, 1));
      if (max_of(beyond(window.x, x, object_share), beyond(window.y, y, object_share)) < 0) {
        atomic_add(counts.inside[frame.at(window, x, y).bin()], 1);
        ++totals[0];
      } else if (distance > 0 && distance < surround_cells) {
        atomic_add(counts.around[frame.at(window, x, y).bin()], 1);
        ++totals[1];
      }
    });
    group.sum(totals);
    const float inside = rate / static_cast<float>(totals[0]);
    const float around = rate / static_cast<float>(totals[1]);
    group.for_each(colour_bins, 1, [&](int bin, int /*y*/) {
      const Shares old = rate < 1 ? shares_[bin] : Shares{};
      // Shares that fade for ever would become denormal, which is slow.
      const auto faded = [&](float share) { return share < 1e-9F ? 0 : share * (1 - rate); };
      shares_[bin] = {faded(old.inside) + inside * static_cast<float>(counts.inside[bin]),
                      faded(old.around) + around * static_cast<float>(counts.around[bin])};
    });
  }

 private:
  struct alignas(8) Shares {
    float inside;
    float around;
  };

  Shares shares_[colour_bins];
};

}  // namespace cudavision::tracker::dcf
