// SPDX-License-Identifier: LGPL-2.1-or-later
// Draws the views and the textures that the plans ask for.
#include "kernels/template_match/pose/model.h"

#include <algorithm>
#include <numbers>

#include "kernels/core/error.h"

namespace cudavision::template_match {
namespace {

using std::numbers::pi;

constexpr std::size_t max_views = 16384;
constexpr double max_pixels_of_views = 1 << 26;

Outline outline_of(const Template& wanted) {
  std::vector<Offset> row_ends;
  for (int y = 0; y < wanted.height; ++y) {
    const auto row = wanted.counts.begin() + std::ptrdiff_t{y} * wanted.width;
    const auto add = [&](auto pixel) {
      row_ends.push_back({static_cast<float>(pixel - row) - (wanted.width - 1) / 2.0F,
                          y - (wanted.height - 1) / 2.0F});
    };
    if (const auto first = std::find(row, row + wanted.width, true); first != row + wanted.width) {
      add(first);
      add(std::find(std::reverse_iterator(row + wanted.width), std::reverse_iterator(row), true)
              .base() -
          1);
    }
  }
  Outline outline;
  for (int i = 0; i < Outline::max_corners; ++i) {
    // A little off the axes, so that both ends of a straight side are found.
    const Pose direction =
        pose_at(2 * pi * (i + (i % 2 == 0 ? 1e-3 : 0)) / Outline::max_corners, 1);
    const Offset corner =
        std::ranges::max(row_ends, {}, [&](Offset end) { return direction.unturned(end).x; });
    if (i == 0 || corner.x != outline.corners[outline.count - 1].x ||
        corner.y != outline.corners[outline.count - 1].y) {
      outline.corners[outline.count++] = corner;
      outline.radius = std::max(outline.radius, std::hypot(corner.x, corner.y));
    }
  }
  return outline;
}

/// Holds every pixel of a level that the template touches from the cell (0, 0).
Rect bounds_of(const Outline& outline, const Pose& pose, int factor) {
  const auto [low, high] = outline.extent(pose);
  const auto pixels = [&](float offset) {
    return static_cast<int>(std::ceil((offset + pose.scale / 2) / factor + 0.5F));
  };
  const int left = pixels(-low.x);
  const int top = pixels(-low.y);
  return {-left, -top, left + pixels(high.x) + 1, top + pixels(high.y) + 1};
}

/// A view, and its planes.
struct Drawing {
  View view;
  std::vector<std::uint8_t> planes;
};

struct ViewPixel {
  int x;
  int y;
  Color color;
};

std::vector<ViewPixel> pixels_of(const BoxMeans& picture, const Outline& outline, const Pose& pose,
                                 const SearchPlan& plan) {
  const int factor = factor_of(plan.level);
  const double pitch = factor / pose.scale;
  const Footprint footprint = footprint_of(plan.level, pose.scale, plan.is_thin);
  const Rect bounds = bounds_of(outline, pose, factor);
  const float middle = (factor - 1) / 2.0F;
  std::vector<ViewPixel> pixels;
  for (int y = bounds.y; y < bounds.y + bounds.height; ++y) {
    for (int x = bounds.x; x < bounds.x + bounds.width; ++x) {
      const Offset own =
          pose.unturned({x * factor + middle - pose.x, y * factor + middle - pose.y});
      if (picture.opacity({own.x, own.y}, footprint.side) >= footprint.lowest_opacity) {
        pixels.push_back({x, y, picture.mean({own.x, own.y}, plan.blur * pitch)});
      }
    }
  }
  // Whole rows go, which keeps the mask's runs long.
  for (int kept_of = 2; pixels.size() > max_view_pixels; kept_of *= 2) {
    std::erase_if(pixels, [&](const ViewPixel& pixel) { return pixel.y % kept_of != 0; });
  }
  return pixels;
}

/// The colours are stretched over all values of a sample.
Drawing draw(const std::vector<ViewPixel>& pixels, const Pose& pose, int channels, int bytes) {
  Drawing made;
  View& view = made.view;
  view.pose = pose;
  Color lowest{};
  double range = 0;
  for (int c = 0; c < channels && !pixels.empty(); ++c) {
    const auto [low, high] =
        std::ranges::minmax(pixels, {}, [&](const ViewPixel& pixel) { return pixel.color[c]; });
    lowest[c] = low.color[c];
    range = std::max(range, high.color[c] - low.color[c]);
  }
  if (range < 1e-3) {
    return made;
  }
  const auto [left, right] = std::ranges::minmax(pixels, {}, &ViewPixel::x);
  view.window = {left.x, pixels.front().y, right.x - left.x + 1,
                 pixels.back().y - pixels.front().y + 1};
  view.stride = round_up(view.window.width * bytes, row_alignment);
  view.count = static_cast<unsigned>(pixels.size());
  const std::size_t plane_bytes = std::size_t{1} * view.stride * view.window.height;
  made.planes.resize((channels + 1) * plane_bytes);
  const SampleFormat format{.bytes = bytes, .depth = 8 * bytes};
  for (int c = 0; c < channels; ++c) {
    correlation::Moments moments;
    for (const ViewPixel& pixel : pixels) {
      const std::uint64_t value =
          std::lround((pixel.color[c] - lowest[c]) / range * format.max_value());
      std::uint8_t* const row =
          &made.planes[std::size_t{1} * (pixel.y - view.window.y) * view.stride];
      row[pixel.x - left.x] = 1;
      format.store_word(row + (c + 1) * plane_bytes + (pixel.x - left.x) * bytes, value);
      moments.sum += value;
      moments.squares += value * value;
    }
    view.sums[c] = static_cast<unsigned>(moments.sum);
    view.spread += static_cast<float>(correlation::variance(view.count, moments));
  }
  return made;
}

std::vector<Pose> view_poses(const SearchPlan& plan, Size size) {
  std::vector<Pose> poses;
  for (const double scale : plan.scales) {
    for (const double angle : plan.angles) {
      Pose& pose = poses.emplace_back(pose_at(angle, scale));
      // At the full size, an unturned view has the template's own pixels.
      const auto centre = [&](int length) {
        return (plan.level == 0 ? 1 - length % 2 : factor_of(plan.level) - 1) / 2.0F;
      };
      pose.x = centre(size.width);
      pose.y = centre(size.height);
    }
  }
  return poses;
}

void check_views(const std::vector<SearchPlan>& plans, const Model& model) {
  double pixels = 0;
  std::size_t views = 0;
  for (const SearchPlan& plan : plans) {
    views += plan.angles.size() * plan.scales.size();
    if (views > max_views) {
      refuse_search("more than " + std::to_string(max_views) + " views of the template");
    }
    for (const Pose& pose : view_poses(plan, model.size)) {
      const Rect bounds = bounds_of(model.limits.outline, pose, factor_of(plan.level));
      pixels += 1.0 * bounds.width * bounds.height;
    }
  }
  if (pixels > max_pixels_of_views) {
    refuse_search("views of the template with more than 2^26 pixels in all");
  }
}

/// Returns the largest width and height.
Size add_views(Model& model, const BoxMeans& picture, const SearchPlan& plan, int bytes) {
  const std::vector<Pose> poses = view_poses(plan, model.size);
  std::vector<Drawing> drawings(poses.size());
  for_each_index(static_cast<int>(poses.size()), 1, [&](int i) {
    drawings[i] = draw(pixels_of(picture, model.limits.outline, poses[i], plan), poses[i],
                       model.channels, bytes);
  });
  Size largest;
  for (auto& [view, planes] : drawings) {
    view.offset = model.view_planes.size();
    model.views.push_back(view);
    model.view_planes.insert(model.view_planes.end(), planes.begin(), planes.end());
    largest = {std::max(largest.width, view.window.width),
               std::max(largest.height, view.window.height)};
  }
  return largest;
}

Texture add_texture(Model& model, const BoxMeans& picture, double pitch) {
  const auto length = [&](int own) { return static_cast<int>(std::ceil(own / pitch)) + 2; };
  const Texture texture{static_cast<int>(model.texels.size()), length(model.size.width),
                        length(model.size.height), static_cast<float>(pitch)};
  float furthest = 1e-3F;
  for (int y = 0; y < texture.height; ++y) {
    for (int x = 0; x < texture.width; ++x) {
      const Point at{pitch * (x - (texture.width - 1) / 2.0),
                     pitch * (y - (texture.height - 1) / 2.0)};
      Texel& texel = model.texels.emplace_back();
      texel.opacity = picture.opacity(at, pitch) >= 0.6 ? 1 : 0;
      const Color color = picture.mean(at, pitch);
      for (int c = 0; c < model.channels; ++c) {
        texel.values[c] = texel.opacity * static_cast<float>(color[c]);
        furthest = std::max(furthest, std::abs(texel.values[c]));
      }
    }
  }
  // The score rounds them to whole numbers.
  constexpr float largest_value = 1 << 16;
  for (Texel& texel : std::span(model.texels).subspan(texture.first)) {
    for (float& value : texel.values) {
      value *= largest_value / furthest;
    }
  }
  return texture;
}

}  // namespace

void refuse_search(const std::string& excess) {
  throw Error(Error::Kind::settings,
              "The search would take " + excess +
                  ". Narrow angle-range, scale-range or the roi, or use a template that is smaller "
                  "or has less fine detail");
}

Model make_model(const Template& wanted, int sample_bytes, const PoseRange& range) {
  Model model;
  model.size = {wanted.width, wanted.height};
  model.channels = wanted.channels;
  model.limits = {pose_at(range.angle * pi / 180, 1), range.angle >= 180,
                  static_cast<float>(range.min_scale), static_cast<float>(range.max_scale),
                  outline_of(wanted)};
  const BoxMeans picture(wanted);
  const std::vector<SearchPlan> plans = plan_searches(picture, range);
  check_views(plans, model);
  Texture texture;
  for (const SearchPlan& plan : plans) {
    const auto first_view = static_cast<int>(model.views.size());
    model.searches.push_back({plan.level, first_view, static_cast<int>(plan.angles.size()),
                              static_cast<int>(plan.scales.size()),
                              add_views(model, picture, plan, sample_bytes), plan.survival,
                              static_cast<float>(plan.peak_tolerance),
                              static_cast<int>(model.stages.size()), plan.roundness});
    if (texture.width == 0 || texture.pitch != static_cast<float>(plan.final_pitch)) {
      texture = add_texture(model, picture, plan.final_pitch);
    }
    for (const StagePlan& planned : plan.stages) {
      FitStage& stage = model.stages.emplace_back();
      stage.level = planned.level;
      stage.factor = factor_of(planned.level);
      stage.survival = planned.survival;
      stage.texture = texture;
      stage.texture.lowest_opacity = plan.lowest_opacity;
      stage.sampling = planned.descent.append_to(model.samples);
      stage.purpose = planned.purpose;
    }
  }
  return model;
}

}  // namespace cudavision::template_match
