// SPDX-License-Identifier: LGPL-2.1-or-later
#include <optional>

#include "gst/backend/allocation.h"
#include "gst/backend/backend.h"

namespace cudavision {
namespace {

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] bool is_cpu() const override { return true; }

  void with_context(const std::function<void()>& action) override { action(); }

  Ref<GstAllocator> make_allocator() override { return nullptr; }

  Ref<GstBufferPool> make_pool(GstCaps* caps, guint min_buffers) override {
    return make_system_pool(caps, nullptr, min_buffers);
  }

  Error no_buffer_error() override {
    return {Error::Kind::out_of_memory, "Could not allocate a frame: out of memory"};
  }

  std::optional<Error> fatal_error() override { return std::nullopt; }

  [[nodiscard]] guint inputs_held() const override { return 0; }

  Ref<GstBuffer> stage_input(const VideoBuffer& picture) override { return share(picture.buffer); }

  void run(const VideoBuffer& input, const VideoBuffer& output, const Work& work,
           std::function<void()> /*while_waiting*/) override {
    std::optional<HostMapping> from;
    std::optional<HostMapping> to;
    const Image source = input.buffer ? from.emplace(input, GST_MAP_READ).image() : Image{};
    const Image target = output.buffer ? to.emplace(output, GST_MAP_WRITE).image() : Image{};
    work(Cpu{}, source, target);
  }

  void read(const VideoBuffer& input, const Work& work) override {
    run(input, {nullptr, input.info}, work, nullptr);
  }

  void finish() override {}
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace cudavision
