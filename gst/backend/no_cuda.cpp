// SPDX-License-Identifier: LGPL-2.1-or-later
// GpuLink for a build without CUDA.
#include "gst/backend/cuda_context.h"

namespace cudavision {

bool GpuLink::driver_present() { return false; }

bool GpuLink::can_allocate(GstVideoFormat /*format*/) { return false; }

std::unique_ptr<Backend> GpuLink::open(int /*device_id*/) {
  throw Error(Error::Kind::no_gpu, "No usable GPU: this plugin was built without CUDA");
}

void GpuLink::close() {}

void GpuLink::offer(GstContext* /*context*/) {}

bool GpuLink::answer(GstQuery* /*query*/) { return false; }

}  // namespace cudavision
