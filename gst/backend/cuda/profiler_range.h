// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

// Not every packaging of the CUDA toolkit has NVTX.
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#define CUDAVISION_HAVE_NVTX
#endif

namespace cudavision {

/// Shows Nsight Systems a range with the name of a playing element, which cannot change.
class ProfilerRange {
 public:
#ifdef CUDAVISION_HAVE_NVTX
  explicit ProfilerRange(GstElement* element) { nvtxRangePushA(GST_ELEMENT_NAME(element)); }
  ~ProfilerRange() { nvtxRangePop(); }
#else
  explicit ProfilerRange(GstElement* /*element*/) {}
#endif
  ProfilerRange(const ProfilerRange&) = delete;
  ProfilerRange& operator=(const ProfilerRange&) = delete;
};

}  // namespace cudavision
