// SPDX-License-Identifier: LGPL-2.1-or-later
// The seeder's steps on the GPU.
#include "kernels/core/steps.cuh"
#include "kernels/dic/seed_steps.h"

CUDAVISION_GPU_STEP(dic::Shrink);
CUDAVISION_GPU_STEP(dic::BlurRows);
CUDAVISION_GPU_STEP(dic::BlurColumnsAndSubtract);
CUDAVISION_GPU_STEP(dic::FindKeypoint);
CUDAVISION_GPU_STEP(dic::PlaceSeed);
CUDAVISION_GPU_STEP(dic::DescribeSeed);
CUDAVISION_GPU_STEP(dic::MatchSeed);
CUDAVISION_GPU_GROUP_STEP(dic::CheckCandidate);
