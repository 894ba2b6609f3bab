// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/allocation.h"
#include "gst/backend.h"

namespace cudavision {
namespace {

class CpuBackend final : public Backend {
 public:
  Ref<GstAllocator> make_allocator() override { return nullptr; }

  Ref<GstBufferPool> make_pool(GstCaps* caps, guint min_buffers) override {
    return make_system_pool(caps, nullptr, min_buffers);
  }

  Error no_buffer_error() override {
    return {Error::Kind::out_of_memory, "Could not allocate a frame: out of memory"};
  }

  [[nodiscard]] guint inputs_held() const override { return 0; }

  void run(const Picture& input, const Picture& output, const Work& work) override {
    const HostMapping from(input, GST_MAP_READ);
    const HostMapping to(output, GST_MAP_WRITE);
    work(Cpu{}, from.image(), to.image());
  }

  void finish() override {}
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace cudavision
