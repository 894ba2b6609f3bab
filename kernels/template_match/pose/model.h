// SPDX-License-Identifier: LGPL-2.1-or-later
// All that a search needs of a template, made once in host memory.
#pragma once

#include <string>

#include "kernels/template_match/pose/fit.h"
#include "kernels/template_match/pose/peaks.h"
#include "kernels/template_match/pose/plan.h"

namespace cudavision::template_match {

/// A SearchPlan, as places in the model's arrays.
struct Search {
  int level = 0;
  int first_view = 0;
  int angles = 1;
  int scales = 1;
  Size largest_view;
  Survival survival;
  float peak_tolerance = 0;
  int first_stage = 0;
  Roundness roundness;
};

struct Model {
  Size size;
  int channels = 1;
  PoseLimits limits;
  std::vector<Search> searches;
  std::vector<View> views;
  std::vector<std::uint8_t> view_planes;
  std::vector<FitStage> stages;
  std::vector<FitSample> samples;
  std::vector<Texel> texels;
};

/// Throws Error if there would be too many views.
Model make_model(const Template& wanted, int sample_bytes, const PoseRange& range);

/// The Error for a search past a limit, which `excess` names.
[[noreturn]] void refuse_search(const std::string& excess);

}  // namespace cudavision::template_match
