// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <memory>

#include "gst/backend/backend.h"
#include "gst/backend/cuda/compat.h"

namespace cudavision {

/// A back end for `element`, with a stream of its own in `context`.
std::unique_ptr<Backend> make_cuda_backend(GstCudaContext* context, GstElement* element);

}  // namespace cudavision
