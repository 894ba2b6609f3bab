// SPDX-License-Identifier: LGPL-2.1-or-later
// Caps negotiation. Either pad may have any format in either memory; all else passes through.
#pragma once

#include <gst/video/video.h>

#include "gst/util/ref.h"
#include "gst/video/size.h"

namespace cudavision {

inline constexpr int max_frame_side = 16384;

/// What a pad can take, best first. The caps are shared and live as long as the process.
GstCaps* supported_caps(bool cuda_memory);

/// What one pad can have while the other has `caps`: the same formats first. `filter` may be null.
Ref<GstCaps> counterpart_caps(GstCaps* caps, GstCaps* filter, bool cuda_memory);

/// The caps of the pad that has `direction`, with the sizes that the other pad can then have.
Ref<GstCaps> resized_caps(GstCaps* caps, GstPadDirection direction, const OutputSize& size);

/// With the shape that the pixels have when the picture is put on its side.
Ref<GstCaps> with_inverse_aspect(GstCaps* caps);

/// The fixed caps among `candidates` that are closest to `input`. `peer` is all that the peer
/// takes.
Ref<GstCaps> choose_caps(GstCaps* input, GstCaps* candidates, GstCaps* peer);

/// Fixed caps in another format, with the same colorimetry where that format can have it.
Ref<GstCaps> with_format(GstCaps* caps, GstVideoFormat format);

/// The same, unless `format` is unknown, and at `size`. Colours that only the old size implied are
/// stated.
Ref<GstCaps> reshaped(GstCaps* caps, GstVideoFormat format, Size size);

/// That of the first structure. A side that is not fixed is 0.
Size first_size(const GstCaps* caps);

inline Size size_of(const GstVideoInfo& info) { return {info.width, info.height}; }

bool has_cuda_feature(const GstCaps* caps, guint index = 0);

/// Throws if the caps do not describe a video frame.
GstVideoInfo video_info_of(GstCaps* caps);

}  // namespace cudavision
