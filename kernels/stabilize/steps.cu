// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/core/steps.cuh"

#include "kernels/stabilize/pyramid.h"

CUDAVISION_GPU_STEP(cudavision::stabilize::Reduce);
CUDAVISION_GPU_STEP(cudavision::stabilize::Soften);
