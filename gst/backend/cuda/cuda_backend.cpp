// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/backend/cuda/cuda_backend.h"

#include <string>

#include "gst/backend/allocation.h"
#include "gst/backend/cuda/cuda_pool.h"
#include "gst/backend/cuda/device_mapping.h"
#include "gst/backend/cuda/in_context.h"
#include "gst/backend/cuda/in_flight.h"
#include "gst/backend/cuda/mirror_allocator.h"
#include "gst/backend/cuda/profiler_range.h"
#include "gst/util/debug.h"
#include "gst/video/caps.h"
#include "kernels/core/memory.h"

namespace cudavision {
namespace {

class CudaBackend final : public Backend {
 public:
  CudaBackend(GstCudaContext* context, GstElement* element)
      : element_(element),
        state_(context, context),
        staging_(make_mirror_allocator(context, element)) {}

  [[nodiscard]] bool is_cpu() const override { return false; }

  void with_context(const std::function<void()>& action) override {
    const ContextScope scope(context());
    // A failure is for finish() to report, and must not keep memory from being freed.
    cudaStreamSynchronize(state_->stream.get());
    action();
  }

  Ref<GstAllocator> make_allocator() override { return make_mirror_allocator(context(), element_); }

  Ref<GstBufferPool> make_pool(GstCaps* caps, guint min_buffers) override {
    if (!has_cuda_feature(caps)) {
      return make_system_pool(caps, make_allocator().get(), min_buffers);
    }
    Ref<GstBufferPool> pool = make_cuda_pool(context(), caps, min_buffers);
    if (!pool) {
      throw no_buffer_error();
    }
    return pool;
  }

  Error no_buffer_error() override {
    const ContextScope scope(context());
    std::size_t free = 0;
    std::size_t total = 0;
    if (const cudaError_t status = cudaMemGetInfo(&free, &total); status != cudaSuccess) {
      return {Error::Kind::library,
              std::string("Could not allocate a frame: ") + cudaGetErrorString(status)};
    }
    return {Error::Kind::out_of_memory,
            "Could not allocate a frame in GPU memory: out of memory (" +
                std::to_string(free >> 20) + " of " + std::to_string(total >> 20) +
                " MiB are free)"};
  }

  std::optional<Error> fatal_error() override {
    const ContextScope scope(context());
    return fatal_error_of(state_->stream.get());
  }

  [[nodiscard]] guint inputs_held() const override { return InFlight::capacity; }

  Ref<GstBuffer> stage_input(const VideoBuffer& input) override {
    const ContextScope scope(context());
    if (DeviceMapping::possible(input, context())) {
      return share(input.buffer);
    }
    GstCudaMemory* memory = sole_cuda_memory(input.buffer);
    if (memory != nullptr && DeviceMapping::possible(input, memory->context)) {
      return copy_from_other_context(input, *memory);
    }
    // The driver would stage pageable memory too, but on one thread, and block the stream for it.
    Ref<GstBuffer> copy = allocate_frame(staging_.get(), input.info.size);
    copy_picture(input, {copy.get(), input.info});
    return copy;
  }

  void run(const VideoBuffer& input, const VideoBuffer& output, const Work& work,
           std::function<void()> while_waiting) override {
    state_->idle_work.pending = std::move(while_waiting);
    queue(input, output, work, output.buffer == nullptr);
  }

  void read(const VideoBuffer& input, const Work& work) override {
    state_->idle_work.pending = nullptr;
    queue(input, {nullptr, input.info}, work, false);
  }

  void finish() override { state_->in_flight.wait_until_at_most(0); }

 private:
  struct State {
    explicit State(GstCudaContext* context) : gpu(current_gpu(stream.get())), in_flight(context) {
      gpu.idle_work = &idle_work;
    }

    WorkStream stream;
    IdleWork idle_work;
    Gpu gpu;
    InFlight in_flight;
  };

  [[nodiscard]] GstCudaContext* context() const { return state_.context(); }

  void queue(const VideoBuffer& input, const VideoBuffer& output, const Work& work, bool waits) {
    const ProfilerRange range(element_);
    const ContextScope scope(context());
    state_->in_flight.wait_until_at_most(InFlight::capacity - 1);
    try {
      std::optional<DeviceMapping> from;
      std::optional<DeviceMapping> to;
      const auto map = [this](auto& mapping, const VideoBuffer& picture, GstMapFlags access) {
        return picture.buffer ? mapping.emplace(picture, access, context(), state_->stream).image()
                              : Image{};
      };
      const Image source = map(from, input, GST_MAP_READ);
      const Image target = map(to, output, GST_MAP_WRITE);
      work(state_->gpu, source, target);
      if (waits) {
        state_->stream.finish();
        return;
      }
      if (from) {
        from->hand_over();
      }
      if (!to || to->hand_over() == DeviceMapping::Progress::queued) {
        state_->in_flight.hold(from ? share(input.buffer) : nullptr, state_->stream.get());
      }
    } catch (...) {
      // Nothing records what was queued, so it must end before the buffers are recycled.
      cudaStreamSynchronize(state_->stream.get());
      throw;
    }
  }

  Ref<GstBuffer> copy_from_other_context(const VideoBuffer& input, GstCudaMemory& memory) {
    GST_CAT_LOG(gst_cuda_vision_memory_debug, "copy %zu bytes between contexts", memory.mem.size);
    const CudaMemoryMap map(&memory.mem, GST_MAP_READ);
    {
      const ContextScope theirs(memory.context);
      check(cudaStreamSynchronize(map.stream()), "wait for a frame of another CUDA context");
    }
    GstVideoInfo layout = device_layout(input);
    Ref<GstBuffer> copy = allocate_frame(staging_.get(), memory.mem.size);
    gst_buffer_add_video_meta_full(copy.get(), GST_VIDEO_FRAME_FLAG_NONE, layout.finfo->format,
                                   layout.width, layout.height, layout.finfo->n_planes,
                                   layout.offset, layout.stride);

    cudaStream_t stream = state_->stream.get();
    MirrorBlock* block = mirror_block_of(gst_buffer_peek_memory(copy.get(), 0), context());
    check(cudaMemcpyAsync(block->begin_device_write(stream), map.data(), memory.mem.size,
                          cudaMemcpyDefault, stream),
          "copy a frame from another CUDA context");
    block->end_device_write(stream);
    state_->stream.finish();
    return copy;
  }

  GstElement* element_;
  InContext<State> state_;
  Ref<GstAllocator> staging_;
};

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(GstCudaContext* context, GstElement* element) {
  return std::make_unique<CudaBackend>(context, element);
}

}  // namespace cudavision
