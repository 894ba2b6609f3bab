// SPDX-License-Identifier: LGPL-2.1-or-later
// Works out a style, with the palette of the colour maps.
#include "kernels/draw/style.h"

#include <algorithm>
#include <tuple>

namespace cudavision::draw {
namespace {

/// Evenly spaced, with luma that rises steadily, so that the order survives a loss of chroma.
constexpr std::array<Color, 7> stops = {{{0.12F, 0.0F, 0.35F},
                                         {0.1F, 0.17F, 0.85F},
                                         {0.0F, 0.48F, 0.85F},
                                         {0.0F, 0.72F, 0.55F},
                                         {0.45F, 0.83F, 0.1F},
                                         {1.0F, 0.8F, 0.05F},
                                         {1.0F, 0.96F, 0.78F}}};

Color color_at(float share) {
  const float position = share * (stops.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(position), stops.size() - 2);
  const auto part = [&](float Color::* of) {
    return std::lerp(stops[below].*of, stops[below + 1].*of, position - static_cast<float>(below));
  };
  return {part(&Color::red), part(&Color::green), part(&Color::blue)};
}

auto traits_of(const Image& image) {
  const auto& [black, white, neutral, chroma_span, red_share, blue_share] = image.colorimetry;
  return std::tuple(image.size(), image.channel_count, image.is_rgb(), black, white, neutral,
                    chroma_span, red_share, blue_share);
}

}  // namespace

Style::Style(const Image& picture)
    : image(picture), black(ink_for(picture, {})), white(ink_for(picture, {1, 1, 1})) {
  const double side = std::sqrt(static_cast<double>(image.width()) * image.height());
  radius = std::max(1.0, std::round(side / 800));
  rim = std::ceil(radius / 2);
  text_height = std::max(10.0, std::round(side / 72));
  for (int i = 0; i < palette_size; ++i) {
    const float share = static_cast<float>(i) / (palette_size - 1);
    palette[i] = ink_for(image, is_grey() ? Color{share, share, share} : color_at(share));
  }
}

bool Style::suits(const Image& picture) const { return traits_of(picture) == traits_of(image); }

}  // namespace cudavision::draw
