// SPDX-License-Identifier: LGPL-2.1-or-later
// Counts what crosses a line in many streams at once, dealt out over all of the machine's GPUs.
//
//   many_streams "videotestsrc pattern=ball num-buffers=400" "filesrc location=a.mp4 ! decodebin"
#include <cuda_runtime_api.h>
#include <gst/cuda/gstcudaloader.h>
#include <gst/cuda/gstcudautils.h>

#include <cstdio>
#include <memory>
#include <string>
#include <vector>

namespace {

struct Release {
  void operator()(GstContext* context) const { gst_context_unref(context); }
  void operator()(GstElement* pipeline) const {
    gst_element_set_state(pipeline, GST_STATE_NULL);
    gst_object_unref(pipeline);
  }
};
using Context = std::unique_ptr<GstContext, Release>;
using Pipeline = std::unique_ptr<GstElement, Release>;

struct Gpu {
  int id;
  Context context;
};

/// Left alone, every pipeline makes a CUDA context of its own. Each costs time and GPU memory, and
/// kernels of different contexts take turns instead of overlapping.
std::vector<Gpu> open_gpus() {
  std::vector<Gpu> gpus;
  int count = 0;
  if (gst_cuda_load_library() && cudaGetDeviceCount(&count) == cudaSuccess) {
    for (int id = 0; id < count; ++id) {
      if (GstCudaContext* context = gst_cuda_context_new(id)) {
        gpus.push_back({id, Context(gst_context_new_cuda_context(context))});
        gst_object_unref(context);
      } else {
        g_printerr("GPU %d is full or in exclusive use, and is left out.\n", id);
      }
    }
  }
  return gpus;
}

/// A pipeline holds one context of a kind, so each stream has its own pipeline. Then one that fails
/// also leaves the others running.
Pipeline start(const std::string& source, const Gpu* gpu, GError** error) {
  // On every element, since one that names no GPU takes any.
  const std::string where =
      gpu != nullptr ? "backend=cuda cuda-device-id=" + std::to_string(gpu->id) : "backend=cpu";
  const std::string description = source + " ! cudamorphology operation=open " + where +
                                  " ! cudalabel name=counter count-line=100,0,100,16384 " + where +
                                  " ! fakesink";
  Pipeline pipeline(
      gst_parse_launch_full(description.c_str(), nullptr, GST_PARSE_FLAG_FATAL_ERRORS, error));
  if (pipeline) {
    if (gpu != nullptr) {
      gst_element_set_context(pipeline.get(), gpu->context.get());
    }
    gst_element_set_state(pipeline.get(), GST_STATE_PLAYING);
  }
  return pipeline;
}

/// Waits for the stream's end. Returns false if that is an error.
bool report(GstElement* pipeline, std::size_t stream) {
  g_autoptr(GstBus) bus = gst_element_get_bus(pipeline);
  g_autoptr(GstMessage) end = gst_bus_timed_pop_filtered(
      bus, GST_CLOCK_TIME_NONE, static_cast<GstMessageType>(GST_MESSAGE_EOS | GST_MESSAGE_ERROR));
  if (GST_MESSAGE_TYPE(end) == GST_MESSAGE_ERROR) {
    g_autoptr(GError) error = nullptr;
    gst_message_parse_error(end, &error, nullptr);
    g_printerr("Error in stream %zu: %s\n", stream, error->message);
    return false;
  }
  g_autoptr(GstElement) counter = gst_bin_get_by_name(GST_BIN(pipeline), "counter");
  int id = -1;
  guint64 crossings = 0;
  g_object_get(counter, "cuda-device-id", &id, "crossings", &crossings, nullptr);
  const std::string where = id < 0 ? "the CPU" : "GPU " + std::to_string(id);
  std::printf("stream %zu on %s: %" G_GUINT64_FORMAT " crossings\n", stream, where.c_str(),
              crossings);
  return true;
}

}  // namespace

int main(int argc, char** argv) {
  gst_init(&argc, &argv);
  const std::vector<std::string> sources(argv + 1, argv + argc);
  if (sources.empty()) {
    g_printerr("Usage: %s SOURCE...\nEach is the start of a gst-launch-1.0 pipeline.\n", argv[0]);
    return 2;
  }

  const std::vector<Gpu> gpus = open_gpus();
  std::printf("GPUs: %zu\n", gpus.size());
  std::vector<Pipeline> pipelines;
  for (std::size_t stream = 0; stream < sources.size(); ++stream) {
    g_autoptr(GError) error = nullptr;
    const Gpu* gpu = gpus.empty() ? nullptr : &gpus[stream % gpus.size()];
    pipelines.push_back(start(sources[stream], gpu, &error));
    if (error != nullptr) {
      g_printerr("Error in stream %zu: %s\n", stream, error->message);
      return 1;
    }
  }

  bool ok = true;
  for (std::size_t stream = 0; stream < pipelines.size(); ++stream) {
    ok &= report(pipelines[stream].get(), stream);
  }
  return ok ? 0 : 1;
}
