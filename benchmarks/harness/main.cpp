// SPDX-License-Identifier: LGPL-2.1-or-later
// cudavision-bench [--json FILE] [--photos FOLDER] [--clip FILE] [--cvcuda SCRIPT] [CASE...]
#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "benchmarks/harness/case.h"
#include "benchmarks/harness/pipeline.h"
#include "benchmarks/harness/report.h"
#include "benchmarks/peers/cvcuda.h"
#include "kernels/core/cuda.h"

namespace cudavision::bench {
namespace {

struct Options {
  std::string json_path;
  std::string photo_folder;
  std::string camera_clip;
  std::string cvcuda_script;
  std::vector<std::string> patterns;
};

Options parse_options(int argc, char** argv) {
  gchar* json = nullptr;
  gchar* photos = nullptr;
  gchar* clip = nullptr;
  gchar* cvcuda = nullptr;
  const GOptionEntry entries[] = {
      {"json", 0, 0, G_OPTION_ARG_FILENAME, &json, "Also write the results to FILE", "FILE"},
      {"photos", 0, 0, G_OPTION_ARG_FILENAME, &photos,
       "Tile the pictures in FOLDER, not a generated one", "FOLDER"},
      {"clip", 0, 0, G_OPTION_ARG_FILENAME, &clip,
       "What the cameras play, from scripts/make-camera-clip", "FILE"},
      {"cvcuda", 0, 0, G_OPTION_ARG_FILENAME, &cvcuda,
       "Also time CV-CUDA, through this path to cvcuda_peer.py", "SCRIPT"},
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
  return {take(json), take(photos), take(clip), take(cvcuda), {argv + 1, argv + argc}};
}

std::vector<Case> choose_cases(const Options& options) {
  std::vector<Case> all;
  for (const auto add_cases : Registration::all()) {
    add_cases(all);
  }
  if (options.patterns.empty()) {
    std::erase_if(
        all, [&](const Case& one) { return one.needs_camera_clip && options.camera_clip.empty(); });
    return all;
  }
  std::vector<Case> chosen;
  for (const std::string& pattern : options.patterns) {
    const std::size_t before = chosen.size();
    std::ranges::copy_if(all, std::back_inserter(chosen), [&](const Case& one) {
      return g_pattern_match_simple(pattern.c_str(), one.name.c_str());
    });
    if (chosen.size() == before) {
      std::string message = "There is no case " + pattern + ". The cases are:";
      for (const Case& known : all) {
        message += " " + known.name;
      }
      throw std::runtime_error(message);
    }
  }
  return chosen;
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

/// False if a case failed.
bool run(const Options& options) {
  const std::vector<Case> cases = choose_cases(options);
  const auto cvcuda =
      options.cvcuda_script.empty() ? nullptr : std::make_unique<CvCuda>(options.cvcuda_script);
  const Scene scene(options.photo_folder);
  const Ref<GstCudaContext> context = open_gpu();
  const ContextScope scope(context.get());
  const Stream stream = make_stream();
  const Bench bench{context.get(), current_gpu(stream.get()), scene, cvcuda.get(),
                    options.camera_clip};

  Report report(options.json_path, !options.photo_folder.empty());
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
    report.add(one.name, result);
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
