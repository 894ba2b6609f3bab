// SPDX-License-Identifier: LGPL-2.1-or-later
// Chooses the kernels, and the shapes of their launches, for erosions and dilations.
#include <memory>

#include "kernels/morphology/line.cuh"
#include "kernels/morphology/square.h"
#include "kernels/morphology/strip.cuh"

#ifndef TUNE
#define TUNE(name, value) (value)
#endif

namespace cudavision::morphology {
namespace {

/// Strips shorter than this leave too few warps at work.
constexpr int least_tile_rows = 32;

/// A step that the strip kernel does, with one launch for each program.
struct StripStep {
  std::vector<Program> programs;
  unsigned flip = 0;
};

template <int Bytes>
auto strip_kernel_for(Walk walk) {
  switch (walk) {
    case Walk::inwards:
      return strip_kernel<Bytes, Walk::inwards>;
    case Walk::box:
      return strip_kernel<Bytes, Walk::box>;
    case Walk::disc:
      return strip_kernel<Bytes, Walk::disc>;
    case Walk::leftwards:
      break;
  }
  return strip_kernel<Bytes, Walk::leftwards>;
}

struct StripLaunch {
  StripJob job;
  LaunchShape shape;
};

class Planner {
 public:
  Planner(const Gpu& gpu, const Planes& like)
      : gpu_(gpu),
        like_(like),
        wide_(like.sample_bytes == 2),
        shared_row_bytes_(warp_size * lane_samples * like.sample_bytes),
        shared_rows_(static_cast<int>(gpu.shared_bytes_per_block) / shared_row_bytes_) {}

  std::vector<Pass> plan(std::span<const Step> steps) && {
    for (const Step& step : steps) {
      add(step);
    }
    flush();
    return std::move(passes_);
  }

 private:
  [[nodiscard]] unsigned flip_of(const Step& step) const {
    return repeated(flip_for(step.extreme, like_), like_.sample_bytes);
  }

  void add(const Step& step) {
    const Stencil& stencil = step.stencil;
    const int max_height = shared_rows_ - least_tile_rows + 1;
    const int tallest_box = std::min(TUNE("line", 64), max_height);
    const bool with_line = stencil.is_box() && stencil.height() > tallest_box;
    const Stencil across = with_line ? stencil.cropped({stencil.left(), 0, stencil.width(), 1}) : stencil;
    const auto strip = std::make_shared<StripStep>(compile(across, max_height), flip_of(step));
    for (int n = 0; n < step.count; ++n) {
      if (!with_line || stencil.width() > 1) {
        add(strip);
      }
      if (with_line) {
        flush();
        passes_.push_back(line_pass(stencil, strip->flip));
      }
    }
  }

  /// Holds a step back, in case the next can share its launch.
  void add(const std::shared_ptr<const StripStep>& step) {
    if (held_ && can_join(*held_, *step)) {
      passes_.push_back(strip_pass({launch_for(held_->programs[0], held_->flip, step.get())}));
      held_.reset();
    } else {
      flush();
      held_ = step;
    }
  }

  void flush() {
    if (!held_) {
      return;
    }
    // Iterations share the launches, of which a large ragged stencil has many.
    if (held_ != flushed_) {
      std::vector<StripLaunch> launches;
      for (const Program& program : held_->programs) {
        launches.push_back(launch_for(program, held_->flip, nullptr));
        launches.back().job.accumulate = launches.size() > 1;
      }
      flushed_pass_ = strip_pass(std::move(launches));
    }
    passes_.push_back(flushed_pass_);
    flushed_ = std::move(held_);
  }

  /// Joining saves a trip through memory, but the first step must also cover the second's border.
  [[nodiscard]] bool can_join(const StripStep& first, const StripStep& second) const {
    const int tallest = TUNE("join", 17);
    const auto is_small = [&](const StripStep& step) {
      const Program& program = step.programs[0];
      return step.programs.size() == 1 && program.source_shift == 0 && program.height <= tallest &&
             program.reach_left + program.reach_right < tallest &&
             program.code.size() <= Program::max_length / 2 &&
             2 * least_tile_rows + 3 * program.height + 2 * strip_rows_per_warp <= shared_rows_;
    };
    return is_small(first) && is_small(second) && first.programs[0].walk == second.programs[0].walk;
  }

  [[nodiscard]] StripLaunch launch_for(const Program& first, unsigned flip, const StripStep* second) const {
    StripJob job;
    int length = 0;
    int reach_left = 0;
    int reach_right = 0;
    const auto append = [&](const Program& program, unsigned stage_flip) {
      std::ranges::copy(program.code, job.code + length);
      length += static_cast<int>(program.code.size());
      job.stages[job.stage_count++] = {length, program.skew, program.top, program.height, stage_flip};
      reach_left += program.reach_left;
      reach_right += program.reach_right;
    };
    append(first, flip);
    if (second != nullptr) {
      append(second->programs[0], second->flip);
    }
    job.walk = first.walk;
    job.source_shift = first.source_shift;
    job.lanes_before = divide_up(reach_left, lane_samples);
    job.useful_lanes = warp_size - job.lanes_before - divide_up(reach_right, lane_samples);
    const LaunchShape shape = choose_tiles(job);
    return {job, shape};
  }

  /// A frame makes only a few blocks for each multiprocessor, so a last, thin wave of them would
  /// cost as much as a full one. This finds the tallest tiles that make whole waves.
  LaunchShape choose_tiles(StripJob& job) const {
    const int strips = divide_up(like_.width, job.useful_lanes * lane_samples);
    job.tile_rows = least_tile_rows;
    int resident = TUNE("res", 2);
    while (resident > 1 && (job.shared_rows() + 2) * resident > shared_rows_) --resident;
    for (int waves = TUNE("waves", 1);; ++waves) {
      const int tiles = std::max(gpu_.multiprocessors * resident * waves / (strips * like_.count), 1);
      job.tile_rows = divide_up(like_.height, tiles * strip_rows_per_warp) * strip_rows_per_warp;
      if ((job.shared_rows() + (resident > 1 ? 2 : 0)) * resident <= shared_rows_) {
        break;
      }
    }
    const int warps = std::min({TUNE("warps", 16) / resident, strip_max_warps, job.loaded_rows()});
    return {dim3(strips, divide_up(like_.height, job.tile_rows), like_.count), dim3(warp_size, warps),
            static_cast<std::size_t>(job.shared_rows()) * shared_row_bytes_};
  }

  [[nodiscard]] Pass strip_pass(std::vector<StripLaunch> launches) const {
    return [gpu = gpu_, kernel_for = wide_ ? strip_kernel_for<2> : strip_kernel_for<1>,
            launches = std::make_shared<std::vector<StripLaunch>>(std::move(launches))](
               const Planes& from, const Planes& to, Transfers& pending) {
      for (const auto& [job, shape] : *launches) {
        launch(gpu, kernel_for(job.walk), shape, from, to, Cargo(pending), job);
      }
    };
  }

  [[nodiscard]] Pass line_pass(const Stencil& stencil, unsigned flip) const {
    const int border = stencil.height() - 1;
    const int tiles = divide_up(like_.height, TUNE("segments", line_max_segments) * line_segment_rows - border);
    const LineJob job{stencil.top(), stencil.height(), divide_up(like_.height, tiles), flip};
    const LaunchShape shape{
        dim3(divide_up(like_.row_bytes(), line_tile_words * 4), tiles, like_.count),
        dim3(line_tile_words, divide_up(job.tile_rows + border, line_segment_rows))};
    return [gpu = gpu_, kernel = wide_ ? line_kernel<2> : line_kernel<1>, shape, job](
               const Planes& from, const Planes& to, Transfers& /*pending*/) {
      launch(gpu, kernel, shape, from, to, job);
    };
  }

  Gpu gpu_;
  Planes like_;
  bool wide_;
  int shared_row_bytes_;
  int shared_rows_;
  std::vector<Pass> passes_;
  std::shared_ptr<const StripStep> held_;
  std::shared_ptr<const StripStep> flushed_;
  Pass flushed_pass_;
};

}  // namespace

std::vector<Pass> plan_passes(const Gpu& gpu, std::span<const Step> steps, const Planes& like) {
  if (const std::optional<Square> square = Square::of(steps)) {
    return {[gpu, square = *square](const Planes& from, const Planes& to, Transfers& pending) {
      filter_square(gpu, square, from, to, pending);
    }};
  }
  return Planner(gpu, like).plan(steps);
}

}  // namespace cudavision::morphology
