// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "gst/backend/cuda/compat.h"
#include "gst/util/ref.h"

namespace cudavision {

/// A configured, inactive GstCudaBufferPool with a stream of its own. Null if GPU memory is short:
/// configuring allocates a frame, to learn its pitch.
Ref<GstBufferPool> make_cuda_pool(GstCudaContext* context, GstCaps* caps, guint min_buffers);

}  // namespace cudavision
