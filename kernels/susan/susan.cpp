// SPDX-License-Identifier: LGPL-2.1-or-later
// Makes the disc, the weights and the limits that both back ends search with.
#include "kernels/susan/susan.h"

#include <algorithm>
#include <string>

#include "kernels/core/error.h"
#include "kernels/susan/workspace.h"

namespace cudavision::susan {
namespace {

Disc disc_of(int radius) {
  Disc disc{.half_side = radius - 1, .pixels = 0, .half_widths = {}};
  for (int y = 0; y < radius; ++y) {
    for (int x = 0; x * x + y * y < radius * radius; ++x) {
      disc.half_widths[y] = x;
    }
    disc.pixels += (y == 0 ? 1 : 2) * (2 * disc.half_widths[y] + 1);
  }
  return disc;
}

unsigned limit_for(const Disc& disc, double geom_threshold) {
  // A pixel that its whole disc resembles is no minimum.
  return static_cast<unsigned>(
      std::ceil(std::min<double>(geom_threshold, disc.pixels) * full_weight));
}

void prepare_weights(double diff_threshold, unsigned max_value, Workspace& workspace) {
  if (diff_threshold == workspace.diff_threshold && max_value == workspace.max_value) {
    return;
  }
  std::vector<unsigned> weights{full_weight};
  for (unsigned difference = 1; difference <= max_value && weights.back() > 0; ++difference) {
    const double weight =
        diff_threshold > 0 ? std::exp(-std::pow(difference / diff_threshold, 6)) : 0;
    weights.push_back(std::lround(weight * full_weight));
  }
  workspace.weights = std::move(weights);
  workspace.diff_threshold = diff_threshold;
  workspace.max_value = max_value;
  workspace.weights_uploaded = false;
}

EarlyReject early_reject_for(std::span<const unsigned> weights, unsigned limit) {
  // Any weight gives a true bound. One at the shoulder of the curve lets the fewest pixels pass.
  constexpr unsigned shoulder = full_weight / 6 * 5;
  const unsigned missing = limit - full_weight;
  const unsigned enough = (missing - 1) / shoulder + 1;
  const unsigned min_weight = (missing - 1) / enough + 1;
  const auto too_light =
      std::ranges::partition_point(weights, [&](unsigned each) { return each >= min_weight; });
  return {.difference = static_cast<int>(too_light - weights.begin()) - 1,
          .enough = static_cast<int>(enough)};
}

}  // namespace

Detector::Detector() : workspace_(std::make_unique<Workspace>()) {}

Detector::~Detector() = default;

std::span<const Corner> Detector::detect(const Executor& executor, const Image& input,
                                         const Parameters& parameters) {
  if (parameters.radius < 1 || parameters.radius > max_radius) {
    throw Error(Error::Kind::settings,
                "The radius must be from 1 to " + std::to_string(max_radius));
  }
  const Rect& roi = parameters.roi;
  // One more, since a corner's neighbours need a score too.
  const int margin = std::min(std::max(parameters.edge, parameters.radius), roi.width) + 1;
  const Rect area{roi.x + margin, roi.y + margin, roi.width - 2 * margin, roi.height - 2 * margin};
  const Disc disc = disc_of(parameters.radius);
  const unsigned limit = limit_for(disc, parameters.geom_threshold);
  if (area.width <= 0 || area.height <= 0 || limit <= full_weight) {
    return {};
  }

  prepare_weights(parameters.diff_threshold, input.channels[0].sample.max_value(), *workspace_);
  const std::vector<unsigned>& weights = workspace_->weights;
  const auto search = [&](unsigned up_to, unsigned max_corners) {
    const Job job{.area = area,
                  .disc = disc,
                  .weights = {weights.data(), static_cast<unsigned>(weights.size()) - 1},
                  .limit = up_to,
                  .reject = early_reject_for(weights, up_to),
                  .max_corners = max_corners};
    return std::visit(
        [&](const auto& processor) { return find_corners(processor, input, job, *workspace_); },
        executor);
  };
  if (parameters.max_corners == 0) {
    return search(limit, ~0U);
  }

  const unsigned wanted = parameters.max_corners;
  CutoffPredictor& predictor = workspace_->predictor;
  if (predictor.max_corners() != wanted) {
    predictor = CutoffPredictor(wanted);
  }
  unsigned searched = predictor.limit(limit);
  std::span<const Corner> corners = search(searched, predictor.with_spares());
  if (corners.size() < wanted && searched < limit) {
    searched = limit;
    corners = search(searched, predictor.with_spares());
  }
  predictor.learn(corners, searched);
  return corners.first(std::min<std::size_t>(corners.size(), wanted));
}

}  // namespace cudavision::susan
