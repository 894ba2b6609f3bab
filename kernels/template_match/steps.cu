// SPDX-License-Identifier: LGPL-2.1-or-later
// The GPU's instances of the steps for colour.
#include "kernels/core/steps.cuh"
#include "kernels/template_match/color_costs.h"
#include "kernels/template_match/planes.h"

CUDAVISION_GPU_STEP(cudavision::template_match::SeparateColors);
CUDAVISION_GPU_STEP(cudavision::template_match::AddCosts);
CUDAVISION_GPU_STEP(cudavision::template_match::FinishCosts);
