// SPDX-License-Identifier: LGPL-2.1-or-later
// cudavision-bench [--json FILE] [--photos FOLDER] [CASE...]
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <stdexcept>

#include "benchmarks/harness/case.h"
#include "benchmarks/harness/pipeline.h"
#include "kernels/core/cuda.h"

namespace cudavision::bench {
namespace {

struct Options {
  std::string json_path;
  std::string photo_folder;
  std::vector<std::string> case_names;
};

Options parse_options(int argc, char** argv) {
  gchar* json = nullptr;
  gchar* photos = nullptr;
  const GOptionEntry entries[] = {
      {"json", 0, 0, G_OPTION_ARG_FILENAME, &json, "Also write the results to FILE", "FILE"},
      {"photos", 0, 0, G_OPTION_ARG_FILENAME, &photos,
       "Tile the pictures in FOLDER, not a generated one", "FOLDER"},
      {}};
  const std::unique_ptr<GOptionContext, ReleaseWith<g_option_context_free>> parser(
      g_option_context_new("[CASE...]"));
  g_option_context_add_main_entries(parser.get(), entries, nullptr);
  g_option_context_add_group(parser.get(), gst_init_get_option_group());
  GError* error = nullptr;
  if (!g_option_context_parse(parser.get(), &argc, &argv, &error)) {
    throw std::runtime_error(adopt(error)->message);
  }
  const auto take = [](gchar* text) {
    return text != nullptr ? std::string(adopt(text).get()) : "";
  };
  return {take(json), take(photos), {argv + 1, argv + argc}};
}

std::vector<Case> choose_cases(const std::vector<std::string>& names) {
  std::vector<Case> all;
  for (const auto add_cases : Registration::all()) {
    add_cases(all);
  }
  std::vector<Case> chosen;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(all, name, &Case::name);
    if (found == all.end()) {
      std::string message = "There is no case " + name + ". The cases are:";
      for (const Case& known : all) {
        message += " " + known.name;
      }
      throw std::runtime_error(message);
    }
    chosen.push_back(*found);
  }
  return names.empty() ? all : chosen;
}

/// Has an element make the context, since it says why when it cannot.
Ref<GstCudaContext> open_gpu() {
  const Pipeline probe("cudabilateral name=filter backend=cuda ! fakesink");
  probe.play();
  const auto context =
      adopt(gst_element_get_context(probe.element("filter").get(), GST_CUDA_CONTEXT_TYPE));
  return adopt(GST_CUDA_CONTEXT(g_value_dup_object(
      gst_structure_get_value(gst_context_get_structure(context.get()), GST_CUDA_CONTEXT_TYPE))));
}

std::string gpu_name() {
  int device = 0;
  cudaDeviceProp properties{};
  check(cudaGetDevice(&device), "query the GPU");
  check(cudaGetDeviceProperties(&properties, device), "query the GPU");
  return properties.name;
}

void save(const std::string& path, const std::string& text) {
  std::ofstream file(path);
  if (!(file << text << std::flush)) {
    throw std::runtime_error("Could not write " + path + ": " + g_strerror(errno));
  }
}

/// False if a case failed.
bool run(const Options& options) {
  const std::vector<Case> cases = choose_cases(options.case_names);
  const Scene scene(options.photo_folder);
  const Ref<GstCudaContext> context = open_gpu();
  const ContextScope scope(context.get());
  const Stream stream = make_stream();
  const Bench bench{context.get(), current_gpu(stream.get()), scene};
  const std::string gpu = gpu_name();

  std::printf("%s, %s, %s\n\n", gpu.c_str(), adopt(gst_version_string()).get(),
              options.photo_folder.empty() ? "a generated picture" : "tiled photographs");
  std::printf("| case | ours, us | peer | peer, us | ratio |\n|---|--:|---|--:|--:|\n");
  std::string rows;
  bool all_ran = true;
  for (const Case& one : cases) {
    Result result;
    try {
      result = one.run(bench);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s failed: %s\n", one.name.c_str(), error.what());
      all_ran = false;
      continue;
    }
    std::printf("| %s | %.1f | %s | %.1f | %.2f |\n", one.name.c_str(), result.ours_us,
                result.peer.c_str(), result.peer_us, result.peer_us / result.ours_us);
    std::fflush(stdout);
    rows +=
        adopt(
            g_strdup_printf(
                R"(%s  {"case": "%s", "ours_us": %.2f, "peer": "%s", "peer_us": %.2f, "gpu": "%s"})",
                rows.empty() ? "" : ",\n", one.name.c_str(), result.ours_us, result.peer.c_str(),
                result.peer_us, gpu.c_str()))
            .get();
    if (!options.json_path.empty()) {
      save(options.json_path, "[\n" + rows + "\n]\n");
    }
  }
  return all_ran;
}

}  // namespace
}  // namespace cudavision::bench

int main(int argc, char** argv) {
  try {
    using namespace cudavision::bench;
    return run(parse_options(argc, argv)) ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "cudavision-bench: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
