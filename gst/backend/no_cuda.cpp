// SPDX-License-Identifier: LGPL-2.1-or-later
// SharedCudaContext for a build without CUDA.
#include "gst/backend/cuda_context.h"

namespace cudavision {

bool SharedCudaContext::driver_present() { return false; }

bool SharedCudaContext::can_allocate(GstVideoFormat /*format*/) { return false; }

std::unique_ptr<Backend> SharedCudaContext::open(int /*device_id*/) {
  throw Error(Error::Kind::no_gpu, "No usable GPU: this plugin was built without CUDA");
}

void SharedCudaContext::close() {}

void SharedCudaContext::set_context(GstContext* /*context*/) {}

bool SharedCudaContext::handle_query(GstQuery* /*query*/) { return false; }

}  // namespace cudavision
