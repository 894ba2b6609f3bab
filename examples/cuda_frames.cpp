// SPDX-License-Identifier: LGPL-2.1-or-later
// Runs a pipeline in the application's own CUDA context: frames in device memory go in through
// appsrc, and come out of appsink still on the GPU.
#include <cuda_runtime_api.h>
#include <gst/app/app.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudamemory.h>
#include <gst/cuda/gstcudautils.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <stdexcept>
#include <vector>

namespace {

constexpr int device = 0;
constexpr int width = 640;
constexpr int height = 360;
using Pixel = std::array<guint8, 4>;
constexpr std::size_t row_bytes = width * sizeof(Pixel);

void check(cudaError_t status) {
  if (status != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(status));
  }
}

void require(bool condition, const char* failure) {
  if (!condition) {
    throw std::runtime_error(failure);
  }
}

/// Wraps the context that the CUDA runtime, and so most CUDA libraries, work in.
GstCudaContext* wrap_primary_context() {
  require(gst_cuda_load_library(), "The NVIDIA driver could not be loaded");
  gst_cuda_memory_init_once();
  check(cudaSetDevice(device));
  // As cuCtxGetCurrent(), with no need to link the driver.
  CUcontext primary = nullptr;
  require(gst_cuda_context_pop(&primary), "No CUDA context is current");
  GstCudaContext* context = gst_cuda_context_new_wrapped(primary, device);
  require(context != nullptr && gst_cuda_context_push(context), "Could not wrap the CUDA context");
  return context;
}

/// Stands for your producer. The elements wait for work on the default stream; finish any other.
void* draw_square(int side) {
  void* pixels = nullptr;
  check(cudaMalloc(&pixels, row_bytes * height));
  check(cudaMemset(pixels, 0, row_bytes * height));
  check(cudaMemset2D(static_cast<Pixel*>(pixels) + 100 * width + 100, row_bytes, 255,
                     side * sizeof(Pixel), side));
  return pixels;
}

/// Takes over `pixels`, which are laid out as `info` says.
GstBuffer* buffer_of(void* pixels, const GstVideoInfo& info, GstCudaContext* context) {
#if GST_CHECK_VERSION(1, 24, 0)
  GstMemory* memory = gst_cuda_allocator_alloc_wrapped(
      nullptr, context, nullptr, &info, reinterpret_cast<CUdeviceptr>(pixels), pixels,
      [](gpointer finished) { cudaFree(finished); });
#else
  // GStreamer 1.22 cannot wrap device memory, so the frame is copied on the GPU.
  g_autoptr(GstAllocator) allocator = gst_allocator_find(GST_CUDA_MEMORY_TYPE_NAME);
  GstMemory* memory = gst_cuda_allocator_alloc(GST_CUDA_ALLOCATOR(allocator), context, &info);
  GstMapInfo map;
  require(memory != nullptr &&
              gst_memory_map(memory, &map, static_cast<GstMapFlags>(GST_MAP_WRITE | GST_MAP_CUDA)),
          "Could not allocate a frame");
  check(cudaMemcpy2D(map.data, GST_CUDA_MEMORY_CAST(memory)->info.stride[0], pixels, info.stride[0],
                     row_bytes, height, cudaMemcpyDeviceToDevice));
  gst_memory_unmap(memory, &map);
  check(cudaFree(pixels));
#endif
  GstBuffer* buffer = gst_buffer_new();
  gst_buffer_append_memory(buffer, memory);
  return buffer;
}

/// Stands for your consumer, which would launch its kernel where this copies.
long count_white(GstBuffer* buffer, GstCudaContext* context) {
  GstMemory* memory = gst_buffer_peek_memory(buffer, 0);
  GstCudaMemory* frame = GST_CUDA_MEMORY_CAST(memory);
  require(gst_is_cuda_memory(memory) && frame->context == context, "Not a frame of our context");
#if GST_CHECK_VERSION(1, 24, 0)
  // The element may still be writing. Work on the memory's stream comes after it.
  cudaStream_t stream = gst_cuda_stream_get_handle(gst_cuda_memory_get_stream(frame));
#else
  cudaStream_t stream = nullptr;
#endif
  GstMapInfo map;
  require(gst_memory_map(memory, &map, static_cast<GstMapFlags>(GST_MAP_READ | GST_MAP_CUDA)),
          "Could not map a frame");
  std::vector<Pixel> pixels(width * height);
  check(cudaMemcpy2DAsync(pixels.data(), row_bytes, map.data, frame->info.stride[0], row_bytes,
                          height, cudaMemcpyDeviceToHost, stream));
  check(cudaStreamSynchronize(stream));
  gst_memory_unmap(memory, &map);
  return std::ranges::count(pixels, 255, [](const Pixel& pixel) { return pixel[0]; });
}

void throw_bus_error(GstElement* pipeline) {
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  g_autoptr(GstMessage) message = gst_bus_pop_filtered(bus, GST_MESSAGE_ERROR);
  require(message != nullptr, "The pipeline stopped");
  g_autoptr(GError) error = nullptr;
  gst_message_parse_error(message, &error, nullptr);
  throw std::runtime_error(error->message);
}

void run(GstElement* pipeline) {
  g_autoptr(GstObject) owner = GST_OBJECT(wrap_primary_context());
  GstCudaContext* context = GST_CUDA_CONTEXT(owner);
  // Before the pipeline starts, or the elements make a context of their own.
  g_autoptr(GstContext) shared = gst_context_new_cuda_context(context);
  gst_element_set_context(pipeline, shared);

  GstVideoInfo info;
  gst_video_info_set_format(&info, GST_VIDEO_FORMAT_RGBA, width, height);
  g_autoptr(GstCaps) caps = gst_video_info_to_caps(&info);
  gst_caps_set_features(caps, 0, gst_caps_features_new_single(GST_CAPS_FEATURE_MEMORY_CUDA_MEMORY));
  g_autoptr(GstElement) source = gst_bin_get_by_name(GST_BIN(pipeline), "source");
  g_autoptr(GstElement) sink = gst_bin_get_by_name(GST_BIN(pipeline), "sink");
  gst_app_src_set_caps(GST_APP_SRC(source), caps);
  gst_app_sink_set_caps(GST_APP_SINK(sink), caps);

  if (gst_element_set_state(pipeline, GST_STATE_PLAYING) == GST_STATE_CHANGE_FAILURE) {
    throw_bus_error(pipeline);
  }
  for (int side = 10; side <= 50; side += 10) {
    gst_app_src_push_buffer(GST_APP_SRC(source), buffer_of(draw_square(side), info, context));
    g_autoptr(GstSample) sample = gst_app_sink_pull_sample(GST_APP_SINK(sink));
    if (sample == nullptr) {
      throw_bus_error(pipeline);
    }
    std::printf("%d white pixels in, %ld out\n", side * side,
                count_white(gst_sample_get_buffer(sample), context));
  }
}

}  // namespace

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  g_autoptr(GError) error = nullptr;
  g_autoptr(GstElement) pipeline = gst_parse_launch(
      "appsrc name=source format=time ! cudamorphology backend=cuda operation=dilate size=5 "
      "! appsink name=sink sync=false",
      &error);
  if (error != nullptr) {
    g_printerr("Error: %s\n", error->message);
    return 1;
  }
  int status = 0;
  try {
    run(pipeline);
  } catch (const std::exception& failure) {
    g_printerr("Error: %s\n", failure.what());
    status = 1;
  }
  gst_element_set_state(pipeline, GST_STATE_NULL);
  return status;
}
