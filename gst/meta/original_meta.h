// SPDX-License-Identifier: LGPL-2.1-or-later
// The picture from before it became a mask, on its way to cudadraw or cudalabel.
#pragma once

#include <gst/video/video.h>

#include "gst/video/video_buffer.h"

namespace cudavision {

/// Asks downstream of `src_pad` whether an element reads the original.
bool original_is_wanted(GstPad* src_pad);
/// Whether this is that question.
bool asks_about_original(GstQuery* query);

/// Asks upstream of `sink_pad` whether an element makes a mask.
bool mask_is_made(GstPad* sink_pad);
/// Whether this is that question.
bool asks_about_mask(GstQuery* query);

bool has_original(GstBuffer* buffer);
/// Lets `original` travel on a writable buffer that has none.
void keep_original(GstBuffer* buffer, const VideoBuffer& original);
/// Null unless the buffer has an original that `info` describes.
GstBuffer* original_of(GstBuffer* buffer, const GstVideoInfo& info);
void drop_original(GstBuffer* buffer);

}  // namespace cudavision
