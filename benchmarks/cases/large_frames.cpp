// SPDX-License-Identifier: LGPL-2.1-or-later
// Every element on very large frames, beside what as many pixels cost it in 4K frames. The
// endurance tests check the outputs at these sizes.
#include <glib/gstdio.h>

#include <memory>
#include <optional>

#include "benchmarks/harness/case.h"
#include "benchmarks/harness/feeder.h"

namespace cudavision::bench {
namespace {

struct Subject {
  const char* name;
  const char* properties;
};

constexpr Subject subjects[] = {
    {"background", ""},
    {"bilateral", ""},
    {"draw", ""},
    {"equalize", ""},
    {"histogram", ""},
    {"label", ""},
    {"meanshift", ""},
    {"morphology", "shape=disc size=15"},
    {"normxcorr", "grid-step=32"},
    {"pad", "x=21 y=32"},
    {"susan", ""},
    {"templatematch", "template="},
    {"threshold", "method=otsu"},
    {"tracker", "boxes=200,200,64,64"},
};

/// A picture of 32x32 pixels, in a file that lasts as long as this does.
class TemplateFile {
 public:
  TemplateFile() {
    gchar* path = nullptr;
    const int file = g_file_open_tmp("cudavision-XXXXXX.png", &path, nullptr);
    if (file < 0) {
      throw std::runtime_error("Could not make a temporary file");
    }
    path_ = adopt(path).get();
    Pipeline(
        "videotestsrc pattern=snow num-buffers=1 ! video/x-raw,width=32,height=32 ! pngenc ! "
        "fdsink fd=" +
        std::to_string(file))
        .play_to_end();
    g_close(file, nullptr);
  }
  ~TemplateFile() { g_unlink(path_.c_str()); }
  TemplateFile(const TemplateFile&) = delete;
  TemplateFile& operator=(const TemplateFile&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_;
};

double frame_us(const Bench& bench, const Subject& subject, const HostFrame& frame) {
  std::string chain = std::string("cuda") + subject.name + " backend=cuda " + subject.properties;
  std::optional<TemplateFile> file;
  if (chain.ends_with("template=")) {
    chain += '"' + file.emplace().path() + '"';
  }
  chain += " ! video/x-raw(memory:CUDAMemory)";
  return Feeder(bench.context, chain, frame, Source::cuda_pool, Sink::drops).median_us(4);
}

void add_cases(std::vector<Case>& cases) {
  constexpr Video usual{.format = GST_VIDEO_FORMAT_NV12};
  for (const auto& [size, video] :
       {std::pair<std::string, Video>{"8k", {GST_VIDEO_FORMAT_NV12, 7680, 4320}},
        {"16k", {GST_VIDEO_FORMAT_NV12, 16384, 16384}}}) {
    // Making the frame takes longer than most of its cases.
    const auto frame = std::make_shared<std::optional<HostFrame>>();
    const double scale = 1.0 * video.width * video.height / (usual.width * usual.height);
    for (const Subject& subject : subjects) {
      cases.push_back({"size-" + size + "-" + subject.name,
                       [frame, scale, subject, usual, large = video](const Bench& bench) -> Result {
                         const HostFrame& input =
                             *frame ? **frame : frame->emplace(large.frame(bench));
                         return {frame_us(bench, subject, input), "as many pixels in 4K frames",
                                 scale * frame_us(bench, subject, usual.frame(bench))};
                       }});
    }
  }
}

const Registration registration(add_cases);

}  // namespace
}  // namespace cudavision::bench
