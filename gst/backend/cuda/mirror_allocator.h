// SPDX-License-Identifier: LGPL-2.1-or-later
// GstMemory made of MirrorBlocks. To other elements it is system memory; between this plugin's
// elements it stays on the GPU, in any format.
#pragma once

#include "gst/backend/cuda/compat.h"
#include "gst/backend/cuda/mirror_block.h"
#include "gst/util/ref.h"

namespace cudavision {

/// With GST_MAP_READ, maps the device copy, for an application: see docs/embedding.md. The map
/// waits for the contents. The unmap waits for the whole context, since the application may have
/// queued reads on any stream, and destroyed that stream since.
inline constexpr guint map_on_device = 1U << 28;

/// An allocator that recycles its blocks, as long as one size is asked of it. If it finds that the
/// context has failed, it says so in the name of `owner`, which it may outlive.
Ref<GstAllocator> make_mirror_allocator(GstCudaContext* context, GstElement* owner);

/// Null unless `memory` comes from such an allocator of `context`. Its bytes start at
/// `memory->offset` in the block.
MirrorBlock* mirror_block_of(GstMemory* memory, GstCudaContext* context);

}  // namespace cudavision
