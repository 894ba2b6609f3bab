// SPDX-License-Identifier: LGPL-2.1-or-later
// Chooses the kernels, and the shapes of their launches, for erosions and dilations.
#include <memory>

#include "kernels/morphology/line.cuh"
#include "kernels/morphology/square.cuh"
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

class Planner {
 public:
  Planner(const Gpu& gpu, const Planes& like)
      : gpu_(gpu),
        like_(like),
        wide_(like.sample_bytes == 2),
        shared_row_bytes_(warp_size * lane_samples * like.sample_bytes),
        shared_rows_(static_cast<int>(gpu.shared_bytes_per_block) / shared_row_bytes_) {}

  std::vector<Pass> plan(std::span<const Step> steps) && {
    if (TUNE("square", 4) > 0) {
      if (Pass pass = wide_ ? square_pass<2>(steps) : square_pass<1>(steps)) {
        return {std::move(pass)};
      }
    }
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
    const int tallest_box = std::min(TUNE("line", 48), max_height);
    const bool with_line = stencil.is_box() && stencil.height() > tallest_box;
    const Stencil across =
        with_line ? stencil.cropped({stencil.left(), 0, stencil.width(), 1}) : stencil;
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
      passes_.push_back(strip_pass({job_for(held_->programs[0], held_->flip, step.get())}));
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
    // Iterations share the jobs, of which a large ragged stencil has many.
    if (held_ != flushed_) {
      std::vector<StripJob> jobs;
      for (const Program& program : held_->programs) {
        jobs.push_back(job_for(program, held_->flip, nullptr));
        jobs.back().accumulate = jobs.size() > 1;
      }
      flushed_pass_ = strip_pass(std::move(jobs));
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
    return is_small(first) && is_small(second) &&
           first.programs[0].nested == second.programs[0].nested;
  }

  [[nodiscard]] StripJob job_for(const Program& first, unsigned flip,
                                 const StripStep* second) const {
    StripJob job;
    int length = 0;
    int reach_left = 0;
    int reach_right = 0;
    const auto append = [&](const Program& program, unsigned stage_flip) {
      std::ranges::copy(program.code, job.code + length);
      length += static_cast<int>(program.code.size());
      job.stages[job.stage_count++] = {length, program.skew, program.top, program.height,
                                       stage_flip};
      reach_left += program.reach_left;
      reach_right += program.reach_right;
    };
    append(first, flip);
    if (second != nullptr) {
      append(second->programs[0], second->flip);
    }
    job.nested = first.nested;
    job.source_shift = first.source_shift;
    job.lanes_before = divide_up(reach_left, lane_samples);
    job.useful_lanes = warp_size - job.lanes_before - divide_up(reach_right, lane_samples);
    job.tile_rows = TUNE("rows", 32);
    while (job.shared_rows() > shared_rows_) {
      job.tile_rows -= strip_rows_per_warp;
    }
    return job;
  }

  [[nodiscard]] Pass strip_pass(std::vector<StripJob> jobs) const {
    return [gpu = gpu_, wide = wide_, warps = TUNE("warps", 8),
            row_bytes = std::size_t(shared_row_bytes_),
            jobs = std::make_shared<std::vector<StripJob>>(std::move(jobs))](
               const Planes& from, const Planes& to, Transfers& pending) {
      for (const StripJob& job : *jobs) {
        const auto kernel = job.nested ? (wide ? strip_kernel<2, true> : strip_kernel<1, true>)
                                       : (wide ? strip_kernel<2, false> : strip_kernel<1, false>);
        const dim3 grid(divide_up(to.width, job.useful_lanes * lane_samples),
                        divide_up(to.height, job.tile_rows), to.count);
        launch(gpu, kernel, {grid, dim3(warp_size, warps), job.shared_rows() * row_bytes}, from, to,
               Cargo(pending), job);
      }
    };
  }

  /// Empty unless `steps` erode, dilate, open or close with a square of 3 or 5.
  template <int Bytes>
  [[nodiscard]] Pass square_pass(std::span<const Step> steps) const {
    const bool twice = steps.size() == 2 && steps[0].extreme != steps[1].extreme;
    const auto have_radius = [&](int radius) {
      const Stencil square = Stencil::rectangle({-radius, -radius, 2 * radius + 1, 2 * radius + 1});
      return (steps.size() == 1 || twice) && std::ranges::all_of(steps, [&](const Step& step) {
               return step.count == 1 && step.stencil == square;
             });
    };
    const unsigned flip = flip_of(steps[0]);
    if (have_radius(1)) {
      return twice ? square_pass<Bytes, 1, true>(flip) : square_pass<Bytes, 1, false>(flip);
    }
    if (have_radius(2)) {
      return twice ? square_pass<Bytes, 2, true>(flip) : square_pass<Bytes, 2, false>(flip);
    }
    return {};
  }

  template <int Bytes, int Radius, bool Twice>
  [[nodiscard]] Pass square_pass(unsigned flip) const {
    const int rows = TUNE("square", 4);
    const dim3 grid(divide_up(like_.width, square_useful_lanes * lane_samples),
                    divide_up(like_.height, square_warps * rows), like_.count);
    auto kernel = square_kernel<Bytes, Radius, Twice, 4>;
#ifdef TUNING
    if (rows == 6)
      kernel = square_kernel<Bytes, Radius, Twice, 6>;
    if (rows == 10)
      kernel = square_kernel<Bytes, Radius, Twice, 10>;
    if (rows == 12)
      kernel = square_kernel<Bytes, Radius, Twice, 12>;
    if (rows == 8)
      kernel = square_kernel<Bytes, Radius, Twice, 8>;
#endif
    return [gpu = gpu_, kernel, grid, flip](const Planes& from, const Planes& to,
                                            Transfers& pending) {
      launch(gpu, kernel, {grid, dim3(warp_size, square_warps)}, from, to, Cargo(pending), flip);
    };
  }

  [[nodiscard]] Pass line_pass(const Stencil& stencil, unsigned flip) const {
    const int border = stencil.height() - 1;
    const int tiles =
        divide_up(like_.height, TUNE("segments", line_max_segments) * line_segment_rows - border);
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
  return Planner(gpu, like).plan(steps);
}

}  // namespace cudavision::morphology
