// SPDX-License-Identifier: LGPL-2.1-or-later
// Recovery's steps on the GPU.
#include "kernels/core/steps.cuh"
#include "kernels/dic/attempt.h"

CUDAVISION_GPU_LANE_STEP(dic::Review);
CUDAVISION_GPU_LANE_STEP(dic::PlanAttempt);
CUDAVISION_GPU_STEP(dic::MarkAttemptTiles);
CUDAVISION_GPU_GROUP_STEP(dic::MakeAttempt);
