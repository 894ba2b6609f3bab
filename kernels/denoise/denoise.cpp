// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/denoise/denoise.h"

#include <array>
#include <deque>
#include <optional>
#include <vector>

#include "kernels/denoise/motion.h"
#include "kernels/denoise/noise_meter.h"
#include "kernels/denoise/repeats.h"
#include "kernels/denoise/rules.h"

namespace cudavision::denoise {
namespace {

/// Calls `take(arena)` once to learn the size, and again with that much of `memory`.
auto lay_out(const auto& processor, Scratch& memory, const auto& take) {
  Arena sizes;
  take(sizes);
  Arena arena(memory.reserve<std::uint8_t>(processor, sizes.used()));
  return take(arena);
}

/// The planes of RGB are mixed, so one layer of a step has them all.
int layers_of(const Image& image) { return image.is_rgb() ? 1 : Picture::plane_count(image); }

}  // namespace

class Denoiser::State {
 public:
  void push(const auto& processor, const Image& input) {
    if (planes_ == 0) {
      start(processor, input);
    }
    waiting_.push_back(spare_picture(processor, input));
    run_grid(processor, layers_of(input), ReadImage{input, waiting_.back()});
    work_.repeats.examine(processor, waiting_.back(),
                          work_.meter.has_measured_over_time() ? work_.meter.model() : nullptr);
  }

  void pop(const auto& processor, const Image& output, const Parameters& parameters) {
    Picture frame = waiting_.front();
    waiting_.pop_front();
    if (history_) {
      const Picture history = *history_;
      compare(processor, frame, history, -1);
      measure(processor, frame, &work_.comparison, parameters);
      frame = merge(processor, frame, nullptr, frame);
      spare_.push_back(history);
    } else {
      work_.motion.build_pyramids(processor, frame.planes[0], frame.planes[0]);
      measure(processor, frame, nullptr, parameters);
    }
    history_ = frame;

    if (!waiting_.empty()) {
      const Picture copy = spare_picture(processor, output);
      for (int frames = 0; const Picture& later : waiting_) {
        compare(processor, frame, later, ++frames);
        frame = merge(processor, frame, &later, copy);
      }
      spare_.push_back(copy);
    }

    // This may be the copy, whose samples the first pass has read before the second writes.
    const Picture spare = spare_picture(processor, output);
    spare_.push_back(spare);
    for (int p = 0; p < planes_; ++p) {
      work_.cleaned.corrections[p] = spare.planes[p];
      work_.cleaned.corrections[p].size = work_.cleaned.half[p].size;
    }
    ShrinkRule shrink{false, frame, work_.cleaned, brightness_, work_.meter.model()};
    filter_patches(processor, planes_, shrink);
    fill_margins(processor, work_.cleaned.half);
    shrink.is_coarse = true;
    filter_patches(processor, planes_, shrink);
    run_grid(processor, layers_of(output), WriteImage{work_.cleaned, output});
  }

  [[nodiscard]] bool has_waiting_frames() const { return !waiting_.empty(); }

  [[nodiscard]] double measured_noise() const {
    if (!history_) {
      return 0;
    }
#ifdef CUDAVISION_HAVE_CUDA
    if (has_measured_) {
      check(cudaEventSynchronize(has_measured_.get()), "measure the noise");
    }
#endif
    return std::sqrt(is_rgb_ ? (measured_[0] + measured_[1] + measured_[2]) / 3 : measured_[0]);
  }

  void reset() {
    planes_ = 0;
    pictures_ = 0;
    history_.reset();
    waiting_.clear();
    spare_.clear();
  }

 private:
  /// What does not depend on how many frames are waiting.
  struct Workspace {
    MotionSearch motion;
    Comparison comparison;
    NoiseMeter meter;
    RepeatFinder repeats;
    Cleaned cleaned;
  };

  void start(const auto& processor, const Image& like) {
    work_ = lay_out(processor, work_memory_, [&](Arena& arena) {
      Workspace made{MotionSearch(arena, like.size()),
                     {},
                     NoiseMeter(arena),
                     RepeatFinder(arena, like.size()),
                     {}};
      // The search, the merge and the spatial filter take turns in the rest.
      Arena searching = arena;
      made.motion.take_scratch(searching);
      Arena merging = arena;
      made.comparison = Comparison::take(merging, like);
      for (int p = 0; p < Picture::plane_count(like); ++p) {
        made.cleaned.fine[p] = FloatPlane::take(arena, made.comparison.differences[p].size);
        made.cleaned.half[p] = FloatPlane::take(arena, halved(made.cleaned.fine[p].size));
      }
      arena.cover(searching);
      arena.cover(merging);
      return made;
    });
    measured_ = reserve_result<float>(processor, measured_memory_, max_planes);
    is_rgb_ = like.is_rgb();
    const float white =
        static_cast<float>(like.channels[0].sample.max_value()) / (is_rgb_ ? root_third : 1);
    brightness_.cell_means = work_.motion.cell_means();
    std::ranges::copy(work_.comparison.subsampling, brightness_.subsampling);
    brightness_.per_sum = brightness_bins * brightness_bins / (4 * white);
    planes_ = Picture::plane_count(like);
  }

  Picture spare_picture(const auto& processor, const Image& like) {
    if (spare_.empty()) {
      spare_.push_back(lay_out(processor, picture_memory_.at(pictures_),
                               [&](Arena& arena) { return Picture::take(arena, like); }));
      ++pictures_;
    }
    Picture picture = spare_.back();
    spare_.pop_back();
    picture.is_merged = false;
    return picture;
  }

  void compare(const auto& processor, const Picture& target, const Picture& other, int frames) {
    const float* const noise = &work_.meter.model()->typical;
    work_.motion.build_pyramids(processor, target.planes[0], other.planes[0]);
    const Field field = work_.motion.search(processor, noise, frames);
    fill_zero(processor, work_.comparison.changed_cells, 1, "clear a count");
    run_grid(processor, planes_, CompareCells{target, other, field, noise, work_.comparison});
  }

  void measure(const auto& processor, const Picture& frame, const Comparison* comparison,
               const Parameters& parameters) {
    // Far above any sample, and far below where squares overflow.
    const double noise = std::min(parameters.noise, 1e6);
    work_.meter.measure(processor, planes_, frame, comparison, brightness_);
    work_.meter.fit(processor, planes_, static_cast<float>(noise < 0 ? -1 : noise * noise),
                    static_cast<float>(parameters.strength * parameters.strength), measured_);
    note_measured(processor);
  }

  static void note_measured(const Cpu& /*cpu*/) {}

#ifdef CUDAVISION_HAVE_CUDA
  void note_measured(const Gpu& gpu) {
    if (!has_measured_) {
      has_measured_ = make_event();
    }
    record(has_measured_, gpu.stream);
  }
#endif

  /// Of `target` and the picture that it was last compared with: `later`, or else the history.
  Picture merge(const auto& processor, const Picture& target, const Picture* later,
                Picture result) {
    result.is_merged = true;
    filter_patches(processor, planes_,
                   MergeRule{work_.comparison, target, result, later == nullptr,
                             later != nullptr ? later->is_repeat : target.is_repeat, brightness_,
                             work_.meter.model()});
    fill_margins(processor, result.planes);
    return result;
  }

  void fill_margins(const auto& processor, const FloatPlane (&planes)[max_planes]) const {
    run_grid(processor, planes_, FillMargins{{planes[0], planes[1], planes[2]}});
  }

  int planes_ = 0;  ///< 0 before the first frame.
  bool is_rgb_ = false;
  Scratch work_memory_;
  Workspace work_;
  Brightness brightness_;

  std::array<Scratch, max_lookahead + 2> picture_memory_;
  std::size_t pictures_ = 0;
  std::optional<Picture> history_;
  std::deque<Picture> waiting_;
  std::vector<Picture> spare_;

  Scratch measured_memory_;
  float* measured_ = nullptr;
#ifdef CUDAVISION_HAVE_CUDA
  Event has_measured_;
#endif
};

Denoiser::Denoiser() : state_(std::make_unique<State>()) {}

Denoiser::~Denoiser() = default;

void Denoiser::push(const Executor& executor, const Image& input) {
  std::visit([&](const auto& processor) { state_->push(processor, input); }, executor);
}

void Denoiser::pop(const Executor& executor, const Image& output, const Parameters& parameters) {
  std::visit([&](const auto& processor) { state_->pop(processor, output, parameters); }, executor);
}

bool Denoiser::has_waiting_frames() const { return state_->has_waiting_frames(); }

double Denoiser::measured_noise() const { return state_->measured_noise(); }

void Denoiser::reset() { state_->reset(); }

}  // namespace cudavision::denoise
