// SPDX-License-Identifier: LGPL-2.1-or-later
// Chooses the kernels, and the shapes of their launches, for erosions and dilations.
#include <memory>

#include "kernels/core/bands.cuh"
#include "kernels/core/dispatch.h"
#include "kernels/morphology/line.cuh"
#include "kernels/morphology/packed_strip.cuh"
#include "kernels/morphology/square.h"

namespace cudavision::morphology {
namespace {

/// Tiles shorter than this leave too few warps at work.
constexpr int min_tile_rows = 32;

/// A step that the strip kernel does, with one launch for each program.
struct StripStep {
  std::vector<Program> programs;
  unsigned flip = 0;
};

struct StripLaunch {
  StripJob job;
  LaunchShape shape;
  double work_per_block;

  /// Calls `launch_band(shape, job)` for whole rows of tiles.
  void in_bands(const Gpu& gpu, const auto& launch_band) const {
    const dim3 grid = shape.grid;
    cudavision::in_bands(
        gpu, static_cast<int>(grid.y), work_per_block * grid.x * grid.z, [&](int first, int rows) {
          StripJob band = job;
          band.first_tile = first;
          launch_band({dim3(grid.x, rows, grid.z), shape.block, shape.shared_bytes}, band);
        });
  }
};

/// A pass of a line kernel is short, but there may be hundreds.
double work_of_line(const Planes& planes) {
  constexpr double work_per_sample = 16;
  return work_per_sample * planes.width * planes.height * planes.count;
}

/// Calls `use` with the walk as a std::integral_constant.
auto with_walk(Walk walk, const auto& use) {
  switch (walk) {
    case Walk::inwards:
      return use(std::integral_constant<Walk, Walk::inwards>());
    case Walk::box:
      return use(std::integral_constant<Walk, Walk::box>());
    case Walk::disc:
      return use(std::integral_constant<Walk, Walk::disc>());
    case Walk::leftwards:
      break;
  }
  return use(std::integral_constant<Walk, Walk::leftwards>());
}

auto packed_kernel_for(Walk walk) {
  return with_walk(walk, [](auto kind) { return &packed_strip_kernel<decltype(kind)::value>; });
}

template <int Bytes>
class Planner {
 public:
  Planner(const Gpu& gpu, const Planes& like)
      : gpu_(gpu),
        like_(like),
        shared_rows_(static_cast<int>(gpu.shared_bytes_per_block / shared_row_bytes)) {}

  std::vector<Pass> plan(std::span<const Step> steps) && {
    for (const Step& step : steps) {
      add(step);
    }
    flush();
    return std::move(passes_);
  }

  [[nodiscard]] std::optional<Pass> plan_packed(std::span<const Step> steps) const {
    std::vector<StripStep> strips;
    for (const auto& [stencil, extreme, count] : steps) {
      if (strips.size() + count > 2 || stencil.top() > 0 || stencil.bottom() < 0 ||
          stencil.width() > longest_box_side || stencil.height() > max_height()) {
        return std::nullopt;
      }
      strips.insert(strips.end(), count,
                    {compile(stencil, max_height()), repeated(flip_for(extreme, like_), Bytes)});
    }
    const std::vector<Program>& programs = strips[0].programs;
    const StripStep* const second = strips.size() > 1 ? &strips[1] : nullptr;
    if (programs.size() > 1 || programs[0].source_shift != 0 ||
        (second != nullptr && !can_join(strips[0], *second))) {
      return std::nullopt;
    }
    return [gpu = gpu_, one = launch_for(programs[0], strips[0].flip, second)](
               const Planes& from, const Planes& to, Transfers& /*pending*/) {
      one.in_bands(gpu, [&](const LaunchShape& shape, const StripJob& job) {
        launch(gpu, packed_kernel_for(job.walk), shape, from, to, job);
      });
    };
  }

 private:
  /// A side of a box that is longer than this gets a line kernel and a pass of its own.
  static constexpr int longest_box_side = 64 / Bytes;
  static_assert(longest_box_side >= 2 * lane_samples);
  static constexpr std::size_t shared_row_bytes = warp_size * lane_samples * Bytes;

  static auto kernel_for(Walk walk) {
    return with_walk(walk, [](auto kind) { return &strip_kernel<Bytes, decltype(kind)::value>; });
  }

  [[nodiscard]] bool is_packed() const { return like_.step > 1; }
  [[nodiscard]] int rows_per_channel() const {
    return is_packed() ? (shared_rows_ - 1) / like_.step : shared_rows_;
  }
  [[nodiscard]] int max_height() const { return rows_per_channel() - min_tile_rows + 1; }

  void add(const Step& step) {
    const Stencil& stencil = step.stencil;
    const unsigned flip = repeated(flip_for(step.extreme, like_), Bytes);
    const bool is_box = stencil.is_box();
    const bool wide = is_box && stencil.width() > longest_box_side;
    const bool tall = is_box && stencil.height() > std::min(longest_box_side, max_height());
    const Stencil rest = stencil.cropped({wide ? 0 : stencil.left(), tall ? 0 : stencil.top(),
                                          wide ? 1 : stencil.width(), tall ? 1 : stencil.height()});
    const auto strip =
        std::make_shared<const StripStep>(StripStep{compile(rest, max_height()), flip});
    for (int n = 0; n < step.count; ++n) {
      if (!(wide || tall) || rest.width() * rest.height() > 1) {
        add(strip);
      }
      if (wide) {
        flush();
        passes_.push_back(horizontal_pass(stencil, flip));
      }
      if (tall) {
        flush();
        passes_.push_back(vertical_pass(stencil, flip));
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
    constexpr int largest = Bytes == 1 ? 33 : 17;
    const auto is_small = [&](const StripStep& step) {
      const Program& program = step.programs[0];
      const int min_rows = is_packed()
                               ? min_tile_rows + 2 * program.height + strip_rows_per_warp
                               : 2 * min_tile_rows + 3 * program.height + 2 * strip_rows_per_warp;
      return step.programs.size() == 1 && program.source_shift == 0 && program.height <= largest &&
             program.radius_left + program.radius_right < largest &&
             program.code.size() <= Program::max_length / 2 && min_rows <= rows_per_channel();
    };
    return is_small(first) && is_small(second) && first.programs[0].walk == second.programs[0].walk;
  }

  [[nodiscard]] StripLaunch launch_for(const Program& first, unsigned flip,
                                       const StripStep* second) const {
    StripJob job;
    int length = 0;
    int radius_left = 0;
    int radius_right = 0;
    const auto append = [&](const Program& program, unsigned stage_flip) {
      std::ranges::copy(program.code, job.code + length);
      length += static_cast<int>(program.code.size());
      job.stages[job.stage_count++] = {length, program.skew, program.top, program.height,
                                       stage_flip};
      radius_left += program.radius_left;
      radius_right += program.radius_right;
    };
    append(first, flip);
    if (second != nullptr) {
      append(second->programs[0], second->flip);
    }
    job.walk = first.walk;
    job.source_shift = first.source_shift;
    job.lanes_before = divide_up(radius_left, lane_samples);
    job.useful_lanes = warp_size - job.lanes_before - divide_up(radius_right, lane_samples);
    const LaunchShape shape = choose_tiles(job);
    constexpr int work_of_loading = 8;
    double work_per_sample = work_of_loading;
    for (const Instruction& step : std::span(job.code, length)) {
      work_per_sample +=
          2 + step.length + 2 * (step.growth + step.moves + step.threes + step.eights);
    }
    return {job, shape, work_per_sample * warp_size * lane_samples * like_.step * job.tile_rows};
  }

  /// A packed frame has a tile for each channel and a row for the gaps, but works in place.
  [[nodiscard]] int shared_rows_of(const StripJob& job) const {
    if (is_packed()) {
      return like_.step * job.loaded_rows() + 1;
    }
    return job.loaded_rows() + (job.stage_count > 1 ? job.first_stage_rows() : 0);
  }

  /// A frame makes only a few blocks for each multiprocessor, so a last, thin wave of them would
  /// cost as much as a full one. This finds the tallest tiles that make whole waves.
  LaunchShape choose_tiles(StripJob& job) const {
    const auto fit = [&](int blocks) {
      // The driver keeps 1 KB for each further block.
      return shared_rows_of(job) * blocks + 2 * (blocks - 1) <= shared_rows_;
    };
    // Quick walks gain from a second block that loads meanwhile, and slow ones from less border.
    const bool quick =
        (job.stage_count == 1 || is_packed()) && (job.walk == Walk::box || job.walk == Walk::disc);
    job.tile_rows = min_tile_rows;
    const int resident = quick && fit(2) ? 2 : 1;

    const int strips = divide_up(like_.width / like_.step, job.useful_lanes * lane_samples);
    int waves = 0;
    do {
      const int blocks = gpu_.multiprocessors * resident * ++waves;
      const int tiles = std::max(blocks / (strips * like_.count), 1);
      job.tile_rows = round_up(divide_up(like_.height, tiles), strip_rows_per_warp);
    } while (!fit(resident));
    return {dim3(strips, divide_up(like_.height, job.tile_rows), like_.count),
            dim3(warp_size, warps_for(job.walk, resident)), shared_rows_of(job) * shared_row_bytes};
  }

  /// As many as registers allow, spread evenly over a multiprocessor's schedulers.
  [[nodiscard]] int warps_for(Walk walk, int resident_blocks) const {
    constexpr int schedulers = 4;
    constexpr int registers_per_scheduler = 16 << 10;
    constexpr int allocation_unit = 8;
    cudaFuncAttributes attributes{};
    check(is_packed() ? cudaFuncGetAttributes(&attributes, packed_kernel_for(walk))
                      : cudaFuncGetAttributes(&attributes, kernel_for(walk)),
          "query a kernel");
    const int registers = round_up(attributes.numRegs, allocation_unit);
    const int each = registers_per_scheduler / (registers * warp_size * resident_blocks);
    return std::min(each * schedulers, strip_max_warps);
  }

  [[nodiscard]] Pass strip_pass(std::vector<StripLaunch> launches) const {
    return [gpu = gpu_, launches = std::make_shared<std::vector<StripLaunch>>(std::move(launches))](
               const Planes& from, const Planes& to, Transfers& pending) {
      for (const StripLaunch& one : *launches) {
        one.in_bands(gpu, [&](const LaunchShape& shape, const StripJob& job) {
          launch(gpu, kernel_for(job.walk), shape, from, to, FusedPlaneCopy(pending), job);
        });
      }
    };
  }

  [[nodiscard]] Pass horizontal_pass(const Stencil& stencil, unsigned flip) const {
    const int before = divide_up(-stencil.left(), lane_samples);
    const int border = before + divide_up(stencil.right(), lane_samples);
    const int lanes = divide_up(like_.width, lane_samples);
    const int tiles = divide_up(lanes, line_max_lanes - border);
    const HorizontalLine job{stencil.left(), stencil.width(), before, divide_up(lanes, tiles),
                             flip};
    const LaunchShape shape{dim3(tiles, divide_up(like_.height, 2), like_.count),
                            dim3(warp_size, divide_up(job.useful_lanes + border, warp_size))};
    return [gpu = gpu_, shape, job](const Planes& from, const Planes& to, Transfers& pending) {
      pace(gpu, work_of_line(from));
      launch(gpu, horizontal_line_kernel<Bytes>, shape, from, to, FusedPlaneCopy(pending), job);
    };
  }

  [[nodiscard]] Pass vertical_pass(const Stencil& stencil, unsigned flip) const {
    const int border = stencil.height() - 1;
    const int tiles = divide_up(like_.height, line_max_segments * line_segment_rows - border);
    const VerticalLine job{stencil.top(), stencil.height(), divide_up(like_.height, tiles), flip};
    const LaunchShape shape{
        dim3(divide_up(like_.row_bytes(), line_tile_words * 4), tiles, like_.count),
        dim3(line_tile_words, divide_up(job.tile_rows + border, line_segment_rows))};
    return [gpu = gpu_, shape, job](const Planes& from, const Planes& to, Transfers& /*pending*/) {
      pace(gpu, work_of_line(from));
      launch(gpu, vertical_line_kernel<Bytes>, shape, from, to, job);
    };
  }

  Gpu gpu_;
  Planes like_;
  int shared_rows_;
  std::vector<Pass> passes_;
  std::shared_ptr<const StripStep> held_;
  std::shared_ptr<const StripStep> flushed_;
  Pass flushed_pass_;
};

Pass square_pass(const Gpu& gpu, const Square& square) {
  return [=](const Planes& from, const Planes& to, Transfers& pending) {
    filter_square(gpu, square, from, to, pending);
  };
}

}  // namespace

std::vector<Pass> plan_passes(const Gpu& gpu, std::span<const Step> steps, const Planes& like) {
  if (const std::optional<Square> square = Square::of(steps)) {
    return {square_pass(gpu, *square)};
  }
  return with_sample_type(like.sample_bytes, [&](auto sample) {
    return Planner<sizeof sample>(gpu, like).plan(steps);
  });
}

std::optional<Pass> plan_packed_pass(const Gpu& gpu, std::span<const Step> steps,
                                     const Planes& like) {
  if (const std::optional<Square> square = Square::of(steps)) {
    return square_pass(gpu, *square);
  }
  return Planner<1>(gpu, like).plan_packed(steps);
}

}  // namespace cudavision::morphology
