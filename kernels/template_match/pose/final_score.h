// SPDX-License-Identifier: LGPL-2.1-or-later
// The score that a match is reported with.
#pragma once

#include "kernels/template_match/pose/compare.h"

namespace cudavision::template_match {

/// A pixel of the template. The values are multiplied by the opacity.
struct alignas(16) Texel {
  float values[max_channels] = {};
  float opacity = 0;
};

/// The template with a transparent pixel all round it.
struct Texture {
  int first = 0;  ///< Of the model's texels.
  int width = 0;
  int height = 0;
  float pitch = 1;           ///< In pixels of the template.
  float lowest_opacity = 1;  ///< Of the frame's pixels that are compared.
};

/// The ZNCC of the frame's own pixels with the template, which is interpolated linearly.
template <class Group>
CUDAVISION_HOST_DEVICE float final_score(const Group& group, const Planes& scene,
                                         const Texture& texture, const Texel* texels,
                                         const Outline& outline, const Pose& pose) {
  const Outline::Extent extent = outline.extent(pose);
  const int left = max_of(static_cast<int>(pose.x + extent.low.x), 0);
  const int top = max_of(static_cast<int>(pose.y + extent.low.y), 0);
  const int right = min_of(static_cast<int>(pose.x + extent.high.x + 1), scene.width() - 1);
  const int bottom = min_of(static_cast<int>(pose.y + extent.high.y + 1), scene.height() - 1);
  const Offset across = pose.unturned({1 / texture.pitch, 0});
  double cross = 0;
  double spreads[2] = {};
  for (int c = 0; c < scene.count; ++c) {
    const Samples plane = scene.channels[c];
    std::int64_t sums[6] = {};
    group.for_each(right - left + 1, bottom - top + 1, [&](int i, int j) {
      const Offset seen{left + i - pose.x, top + j - pose.y};
      const float u = across.x * seen.x - across.y * seen.y + 0.5F * (texture.width - 1);
      const float v = across.y * seen.x + across.x * seen.y + 0.5F * (texture.height - 1);
      if (!(u >= 0 && v >= 0 && u < texture.width - 1 && v < texture.height - 1)) {
        return;
      }
      const auto x = static_cast<int>(u);
      const auto y = static_cast<int>(v);
      const Texel* const above = texels + texture.first + y * texture.width + x;
      const Texel* const below = above + texture.width;
      const auto blend = [&](const auto& part) {
        return between(between(part(above[0]), part(above[1]), u - x),
                       between(part(below[0]), part(below[1]), u - x), v - y);
      };
      const float opacity = blend([](const Texel& texel) { return texel.opacity; });
      if (opacity >= texture.lowest_opacity) {
        const auto wanted =
            static_cast<int>(blend([&](const Texel& texel) { return texel.values[c]; }) / opacity);
        const auto value = static_cast<int>(plane.at(left + i, top + j));
        sums[0] += 1;
        sums[1] += value;
        sums[2] += wanted;
        sums[3] += std::int64_t{value} * value;
        sums[4] += std::int64_t{wanted} * wanted;
        sums[5] += std::int64_t{value} * wanted;
      }
    });
    group.sum(sums);
    cross += centred(sums[5], sums[1], sums[2], sums[0]);
    spreads[0] += centred(sums[3], sums[1], sums[1], sums[0]);
    spreads[1] += centred(sums[4], sums[2], sums[2], sums[0]);
  }
  return static_cast<float>(correlation::normalise(cross, spreads[0], spreads[1]));
}

}  // namespace cudavision::template_match
