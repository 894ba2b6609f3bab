// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/background/light_meter.h"

#include <random>
#include <vector>

#include "kernels/background/light_steps.h"
#include "kernels/core/memory.h"
#include "kernels/core/steps.h"

namespace cudavision::background {
namespace {

/// One pixel at random from each of equal stretches of the region in raster order. A regular grid
/// could fall in step with a pattern in the scene.
std::vector<ProbePosition> spread_over(const imgproc::Region& region) {
  const std::int64_t pixels = region.pixel_count();
  const std::int64_t count = std::min<std::int64_t>(pixels, max_probes);
  const imgproc::RegionView view = region.host_view();
  const Rect& roi = region.roi;
  std::minstd_rand random;
  std::vector<ProbePosition> positions;
  std::int64_t walked = 0;  // Pixels of the roi.
  std::int64_t passed = 0;  // Those of them that are inside.
  const auto position = [&roi](std::int64_t index) {
    return ProbePosition{roi.x + static_cast<int>(index % roi.width),
                         roi.y + static_cast<int>(index / roi.width)};
  };
  for (std::int64_t n = 0; n < count; ++n) {
    const std::int64_t first = n * pixels / count;
    const std::int64_t rank =
        first + static_cast<std::int64_t>(random()) % ((n + 1) * pixels / count - first);
    for (; region.mask && passed <= rank; ++walked) {
      const ProbePosition at = position(walked);
      passed += view.contains(at.x, at.y) ? 1 : 0;
    }
    positions.push_back(position(region.mask ? walked - 1 : rank));
  }
  return positions;
}

}  // namespace

const LightChange* LightMeter::measure(const Executor& executor, const Pass& pass,
                                       const Image& input, const ClipLimits& limits,
                                       const imgproc::Region& region) {
  return std::visit(
      [&](const auto& processor) -> const LightChange* {
        auto* const positions = positions_.reserve<ProbePosition>(processor, max_probes);
        auto* const state = state_.reserve<LightState>(processor, 1);
        if (region != region_) {
          const std::vector<ProbePosition> spread = spread_over(region);
          if (!spread.empty()) {
            upload(processor, positions, spread.data(), spread.size(), "place the light's probes");
          }
          probe_count_ = static_cast<int>(spread.size());
          region_ = region;
          reset();
        }
        if (probe_count_ == 0) {
          return nullptr;
        }
        if (!has_history_) {
          fill_zero(processor, state, 1, "clear the light's probes");
        }
        const LightJob job{state, probe_count_, limits.black};
        run_step(processor, probe_count_, ReadProbe::work,
                 ReadProbe{pass, input, limits, positions, state, has_history_});
        run_group_step(processor, light_hypotheses, ScoreHypothesis::work, ScoreHypothesis{job});
        run_group_step(processor, 1, FitLight::work, FitLight{job});
        has_history_ = true;
        return &state->change;
      },
      executor);
}

}  // namespace cudavision::background
