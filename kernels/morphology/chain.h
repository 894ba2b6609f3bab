// SPDX-License-Identifier: LGPL-2.1-or-later
// Composes erosions and dilations.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <vector>

#include "kernels/morphology/workspace.h"

namespace cudavision::morphology {

/// Erosions and dilations in space and time, each fed by the one before.
class Chain {
 public:
  /// Gives a frame of the stream by its number.
  using Frames = std::function<Planes(std::int64_t)>;

  /// Each of `extremes` is taken `iterations` times, and the second with the mask reflected.
  Chain(Workspace& workspace, const StructuringElement& mask,
        std::initializer_list<Extreme> extremes, int iterations);

  /// Does the work that frame `now` makes possible, in a stream that has had `count` frames. `now`
  /// goes up by one in each call, past the end of the stream too. When a result is due, it is
  /// written to `to`. `input` must keep as many frames as the mask has.
  void advance(std::int64_t now, std::int64_t count, const Frames& input, const Planes& to,
               Transfers& pending) const;

  /// The whole chain, unless time is an axis.
  [[nodiscard]] std::span<const Step> steps() const { return steps_; }

 private:
  /// The frames of a mask that have the same stencil, and so need its passes only once.
  struct Layer {
    std::vector<int> offsets;
    std::vector<Pass> passes;
  };

  struct Stage {
    Extreme extreme;
    int ahead;  ///< How many later frames it reads.
    std::vector<Layer> layers;
    imgproc::Ring results{};  ///< Not of the last stage.
  };

  [[nodiscard]] std::vector<Pass> plan(const std::vector<Step>& steps) const;
  [[nodiscard]] Stage temporal_stage(const StructuringElement& mask, Extreme extreme,
                                     bool reflected) const;
  void run(const std::vector<Pass>& passes, Planes from, const Planes& to,
           Transfers& pending) const;
  void run(const Stage& stage, std::int64_t frame, std::int64_t count, const Frames& input,
           const Planes& to, Transfers& pending) const;
  void merge(Extreme extreme, std::span<const Planes> from, const Planes& to) const;

  Workspace& workspace_;
  std::vector<Stage> stages_;
  std::vector<Step> steps_;
};

}  // namespace cudavision::morphology
