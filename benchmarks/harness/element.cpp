// SPDX-License-Identifier: LGPL-2.1-or-later
#include "benchmarks/harness/element.h"

#include <cmath>

#include "benchmarks/harness/timing.h"
#include "gst/results/results_meta.h"

namespace cudavision::bench {
namespace {

constexpr Video usual{.format = GST_VIDEO_FORMAT_NV12};
constexpr std::size_t checked_frames = 3;
constexpr int frames_per_batch = 100;
constexpr int large_frames_per_batch = 4;

void require_same_table(const TableView& actual, const TableView& expected, double tolerance) {
  const std::size_t rows = expected.row_count();
  if (actual.row_count() != rows) {
    throw std::runtime_error("The table has " + std::to_string(actual.row_count()) +
                             " rows, and the CPU's " + std::to_string(rows));
  }
  const guint columns =
      gst_value_array_get_size(gst_structure_get_value(expected.structure(), "columns"));
  std::size_t different = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    for (guint column = 0; column < columns; ++column) {
      const double one = actual.at(row, column);
      const double other = expected.at(row, column);
      if (std::isnan(one) != std::isnan(other) || std::abs(one - other) > tolerance) {
        ++different;
        break;
      }
    }
  }
  // Where the back ends round differently, that can decide whether a doubtful row is found.
  if (different > (tolerance > 0 ? rows / 100 : 0)) {
    throw std::runtime_error(std::to_string(different) + " of " + std::to_string(rows) +
                             " rows differ from the CPU's");
  }
}

/// An element with what it needs to have work on a clip.
class Workload {
 public:
  Workload(const Bench& bench, const Element& element, const Clip& clip)
      : context_(bench.context),
        frames_(clip.frames),
        description_("cuda" + element.name + " " + element.properties + " ") {
    if (element.prepare) {
      description_ += element.prepare(frames_.front(), folder_);
    }
    if (!element.analyser.empty()) {
      Feeder analyser(context_, element.analyser + " backend=cuda", frames_, Source::cuda_pool);
      while (metas_.size() < frames_.size()) {
        metas_.push_back(adopt(gst_buffer_new()));
        gst_buffer_copy_into(metas_.back().get(), gst_sample_get_buffer(analyser.step().get()),
                             GST_BUFFER_COPY_META, 0, -1);
      }
    }
  }

  [[nodiscard]] std::unique_ptr<Feeder> on_gpu(Source source) const {
    const std::string caps = source == Source::cuda_pool ? " ! video/x-raw(memory:CUDAMemory)" : "";
    return start(" backend=cuda" + caps, frames_, source);
  }

  [[nodiscard]] std::unique_ptr<Feeder> on_cpu() const {
    return start(" backend=cpu", frames_.first(checked_frames), Source::pageable);
  }

 private:
  [[nodiscard]] std::unique_ptr<Feeder> start(const std::string& rest,
                                              std::span<const HostFrame> frames,
                                              Source source) const {
    auto feeder = std::make_unique<Feeder>(context_, description_ + rest, frames, source);
    feeder->set_metas(metas_);
    return feeder;
  }

  GstCudaContext* context_;
  std::span<const HostFrame> frames_;
  TemporaryFolder folder_;
  std::string description_;
  std::vector<Ref<GstBuffer>> metas_;
};

/// The table that the element made, if it is an analyser.
std::optional<TableView> own_table(const Element& element, GstSample* sample) {
  const std::vector<TableView> tables = results_on(gst_sample_get_buffer(sample));
  return tables.empty() || !element.analyser.empty() ? std::nullopt : std::optional(tables.back());
}

double large_frame_us(const Bench& bench, const Element& element, const Video& video) {
  return Workload(bench, element, bench.scene.clip(video))
      .on_gpu(Source::cuda_pool)
      ->median_us(large_frames_per_batch);
}

}  // namespace

void require_same_output(GstSample* actual, GstSample* expected, double tolerance) {
  require_close(frame_of(actual), frame_of(expected), static_cast<int>(tolerance));
  const std::vector<TableView> ours = results_on(gst_sample_get_buffer(actual));
  const std::vector<TableView> theirs = results_on(gst_sample_get_buffer(expected));
  if (ours.size() != theirs.size()) {
    throw std::runtime_error("The frame has other tables than on the CPU");
  }
  for (std::size_t n = 0; n < ours.size(); ++n) {
    require_same_table(ours[n], theirs[n], tolerance);
  }
}

double element_us(const Bench& bench, const Element& element, const Clip& clip, Source source) {
  const Workload workload(bench, element, clip);
  const auto on_gpu = workload.on_gpu(source);
  const auto on_cpu = workload.on_cpu();
  for (std::size_t n = 0; n < checked_frames; ++n) {
    require_same_output(on_gpu->step().get(), on_cpu->step().get(), element.tolerance);
  }
  const double time = on_gpu->median_us(frames_per_batch);

  const HostFrame& input = clip.frames[on_gpu->next_index()];
  const Ref<GstSample> output = on_gpu->step();
  const std::optional<TableView> table = own_table(element, output.get());
  if (table ? table->row_count() == 0 : frame_of(output.get()).bytes == input.bytes) {
    throw std::runtime_error("The element had nothing to do");
  }
  return time;
}

void add_element_case(std::vector<Case>& cases, const Element& element,
                      const std::string& variant) {
  cases.push_back({"element-" + element.name + variant, [=](const Bench& bench) -> Result {
                     const HostFrame& frame = bench.scene.frame(usual);
                     return {element_us(bench, element, bench.scene.clip(usual), Source::cuda_pool),
                             {KernelTimer(bench.gpu, frame).device_copy(frame.info.size)}};
                   }});
}

void add_size_cases(std::vector<Case>& cases, const Element& element) {
  const auto add = [&](const std::string& size, int width, int height) {
    const Video large{usual.format, width, height};
    const double scale = 1.0 * width * height / (usual.width * usual.height);
    cases.push_back({"size-" + size + "-" + element.name, [=](const Bench& bench) -> Result {
                       return {large_frame_us(bench, element, large),
                               {{"as many pixels in 4K frames",
                                 scale * large_frame_us(bench, element, usual)}}};
                     }});
  };
  add("8k", 7680, 4320);
  add("16k", 16384, 16384);
}

void add_element_cases(std::vector<Case>& cases, const Element& element) {
  add_element_case(cases, element);
  add_size_cases(cases, element);
}

}  // namespace cudavision::bench
