// SPDX-License-Identifier: LGPL-2.1-or-later
// Joins iterations into steps, and runs their passes over the frames that are due.
#include "kernels/morphology/chain.h"

#include <algorithm>
#include <array>

namespace cudavision::morphology {
namespace {

/// Iterations of a box are one larger box.
void add_steps(std::vector<Step>& steps, const Stencil& stencil, Extreme extreme, int iterations) {
  const int growth = std::max({stencil.width() - 1, stencil.height() - 1, 1});
  const int joined = stencil.is_box() ? std::min(iterations, (max_size - 1) / growth) : 1;
  const auto enlarged = [&](int times) {
    return times == 1 ? stencil
                      : Stencil::rectangle({stencil.left() * times, stencil.top() * times,
                                            (stencil.width() - 1) * times + 1,
                                            (stencil.height() - 1) * times + 1});
  };
  steps.push_back({enlarged(joined), extreme, iterations / joined});
  if (iterations % joined > 0) {
    steps.push_back({enlarged(iterations % joined), extreme, 1});
  }
}

}  // namespace

Chain::Chain(Workspace& workspace, const StructuringElement& mask,
             std::initializer_list<Extreme> extremes, int iterations)
    : workspace_(workspace) {
  bool reflected = false;
  for (const Extreme extreme : extremes) {
    if (mask.size() == 1) {
      add_steps(steps_, reflected ? mask[0].reflected() : mask[0], extreme, iterations);
    } else {
      stages_.insert(stages_.end(), iterations, temporal_stage(mask, extreme, reflected));
    }
    reflected = true;
  }
  if (mask.size() == 1) {
    // Planned together, steps can share a pass.
    stages_.push_back({steps_[0].extreme, 0, {{{0}, plan(steps_)}}});
  }
  for (std::size_t s = 0; s + 1 < stages_.size(); ++s) {
    stages_[s].results = workspace.claim_ring(static_cast<int>(mask.size()));
  }
}

std::vector<Pass> Chain::plan(const std::vector<Step>& steps) const {
  return std::visit(
      [&](const auto& processor) { return plan_passes(processor, steps, workspace_.like()); },
      workspace_.executor());
}

Chain::Stage Chain::temporal_stage(const StructuringElement& mask, Extreme extreme,
                                   bool reflected) const {
  const auto depth = static_cast<int>(mask.size());
  Stage stage{extreme, reflected ? depth / 2 : (depth - 1) / 2, {}};
  for (auto stencil = mask.begin(); stencil != mask.end(); ++stencil) {
    if (stencil->empty() || std::ranges::find(mask, *stencil) != stencil) {
      continue;
    }
    Layer& layer = stage.layers.emplace_back();
    layer.passes = plan({{reflected ? stencil->reflected() : *stencil, extreme, 1}});
    for (int t = 0; t < depth; ++t) {
      if (mask[t] == *stencil) {
        layer.offsets.push_back(reflected ? depth / 2 - t : t - depth / 2);
      }
    }
  }
  return stage;
}

void Chain::advance(std::int64_t now, std::int64_t count, const Frames& input, const Planes& to,
                    Transfers& pending) const {
  Frames frames = input;
  std::int64_t frame = now;
  for (const Stage& stage : stages_) {
    frame -= stage.ahead;
    const Frames results = [this, &stage](std::int64_t n) {
      return workspace_.planes(stage.results[n]);
    };
    if (frame >= 0 && frame < count) {
      run(stage, frame, count, frames, &stage == &stages_.back() ? to : results(frame), pending);
    }
    frames = results;
  }
}

void Chain::run(const Stage& stage, std::int64_t frame, std::int64_t count, const Frames& input,
                const Planes& to, Transfers& pending) const {
  bool written = false;
  for (const Layer& layer : stage.layers) {
    std::vector<Planes> sources;
    for (const int offset : layer.offsets) {
      if (frame + offset >= 0 && frame + offset < count) {
        sources.push_back(input(frame + offset));
      }
    }
    if (sources.empty()) {
      continue;
    }
    Planes source = sources[0];
    if (sources.size() > 1) {
      source = workspace_.planes(Workspace::merged);
      merge(stage.extreme, sources, source);
    }
    const Planes target = written ? workspace_.planes(Workspace::layer) : to;
    run(layer.passes, source, target, pending);
    if (written) {
      merge(stage.extreme, std::array{to, target}, to);
    }
    written = true;
  }
  if (!written) {
    merge(stage.extreme, {}, to);
  }
}

void Chain::run(const std::vector<Pass>& passes, Planes from, const Planes& to,
                Transfers& pending) const {
  // The passes take turns on two pictures, starting so that the last writes `to`.
  std::size_t remaining = passes.size();
  for (const Pass& pass : passes) {
    const Planes target = --remaining % 2 == 0 ? to : workspace_.planes(Workspace::between_passes);
    pass(from, target, pending);
    from = target;
  }
}

void Chain::merge(Extreme extreme, std::span<const Planes> from, const Planes& to) const {
  std::visit([&](const auto& processor) { morphology::merge(processor, extreme, from, to); },
             workspace_.executor());
}

}  // namespace cudavision::morphology
