// SPDX-License-Identifier: LGPL-2.1-or-later
// The first pass's steps on the GPU, but for icgn.cu's.
#include "kernels/core/steps.cuh"
#include "kernels/dic/first_pass.h"
#include "kernels/dic/strain.h"

CUDAVISION_GPU_GROUP_STEP(dic::TakeSubset);
CUDAVISION_GPU_STEP(dic::LookRound);
CUDAVISION_GPU_STEP(dic::AimSearch);
CUDAVISION_GPU_STEP(dic::LocateByPeak);
CUDAVISION_GPU_GROUP_STEP(dic::FitCutSubset);
CUDAVISION_GPU_GROUP_STEP(dic::FitQuadratic);
