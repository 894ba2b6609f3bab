// SPDX-License-Identifier: LGPL-2.1-or-later
// The light meter's steps on the GPU.
#include "kernels/background/light_steps.h"
#include "kernels/core/steps.cuh"

CUDAVISION_GPU_STEP(background::ReadProbe);
CUDAVISION_GPU_GROUP_STEP(background::ScoreHypothesis);
CUDAVISION_GPU_GROUP_STEP(background::FitLight);
