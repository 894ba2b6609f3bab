// SPDX-License-Identifier: LGPL-2.1-or-later
// Buffer pools, and the allocation queries that agree on them.
#pragma once

#include <gst/gst.h>

#include "gst/backend/backend.h"
#include "gst/util/ref.h"

namespace cudavision {

/// A configured pool of frames in the default layout. A null allocator is the default one.
Ref<GstBufferPool> make_system_pool(GstCaps* caps, GstAllocator* allocator, guint min_buffers);

/// A buffer outside any pool. A null allocator is the default one.
Ref<GstBuffer> allocate_frame(GstAllocator* allocator, std::size_t size);

/// Whether upstream could run out of such buffers: their pool has a limit, or they may be a GPU
/// decoder's own surfaces, which have no pool.
bool is_scarce(GstBuffer* buffer);

/// Offers upstream the memory that the back end reads best. `held` of its buffers may stay in use.
void propose_input_pool(GstQuery* query, Backend& backend, guint held);

/// Puts an active pool first in the query. Downstream's is taken only for frames that the CPU
/// writes: a kernel needs memory of its own context.
void decide_output_pool(GstQuery* query, Backend& backend, bool cpu_writes);

}  // namespace cudavision
