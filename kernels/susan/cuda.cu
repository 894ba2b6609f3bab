// SPDX-License-Identifier: LGPL-2.1-or-later
// Usually two kernels and one wait a frame. The second writes the table straight to host memory.
#include <algorithm>
#include <bit>
#include <optional>
#include <utility>
#include <vector>

#include "kernels/core/memory.h"
#include "kernels/susan/tile.cuh"
#include "kernels/susan/workspace.h"

namespace cudavision::susan {
namespace {

/// The bus carries single rows slowly. A longer table is ranked in device memory and then copied.
constexpr unsigned max_written_to_host = 8192;
/// So that a few ties do not overflow the bins of a small frame.
constexpr int smallest_bin = 256;

class Search {
 public:
  Search(const Gpu& gpu, const Image& input, const Job& job, const CoarseWeights& coarse_weights,
         Workspace& workspace)
      : gpu_(gpu),
        input_(input),
        job_(job),
        coarse_weights_(coarse_weights),
        workspace_(workspace),
        bin_capacity_(
            std::clamp(divide_up(job.possible_corners(), Bins::count), smallest_bin, largest_bin)),
        corners_(workspace.corners.reserve<Corner>(
            gpu, std::max(job.possible_corners(), Bins::count * bin_capacity_))),
        outcome_(workspace.counts.reserve_pinned<Outcome>(1)) {}

  /// Nothing if too many corners are wanted, or too many of those are about equally strong.
  [[nodiscard]] std::optional<std::span<const Corner>> by_ranking() const {
    const bool to_host = job_.max_corners <= max_written_to_host;
    Corner* const table =
        to_host ? reserve_table(job_.max_corners)
                : workspace_.spare_corners.reserve<Corner>(gpu_, job_.possible_corners());
    const Bins bins = fill_bins(Bins::scale_for(job_.limit, input_.height()), bin_capacity_);
    // A short table is bound by latency, and a long one by instructions.
    const unsigned blocks = std::min(gpu_.multiprocessors * (to_host ? 1 : 4),
                                     divide_up(job_.possible_corners(), Bins::count));
    launch(gpu_, to_host ? rank_corners<warp_size> : rank_corners<warp_size / 4>,
           {blocks, Bins::count}, bins, job_.max_corners, table, outcome_);
    finish();
    if (!outcome_->ranked) {
      return std::nullopt;
    }
    workspace_.last_found = outcome_->found;
    const unsigned kept = std::min(outcome_->found, job_.max_corners);
    return to_host ? std::span(table, kept) : download_table(table, kept);
  }

  [[nodiscard]] std::span<const Corner> by_sorting() const {
    const unsigned possible = job_.possible_corners();
    download(&outcome_->found, fill_bins(0, possible).counters, 1);
    const unsigned found = std::min(outcome_->found, possible);
    workspace_.last_found = found;
    if (found == 0) {
      return {};
    }
    return download_table(sort_corners(gpu_, corners_, found, possible, workspace_),
                          std::min(found, job_.max_corners));
  }

 private:
  /// Room grows in powers of two, so that a stream soon stops allocating.
  [[nodiscard]] Corner* reserve_table(unsigned rows) const {
    constexpr unsigned min_rows = 16384;
    return workspace_.corners.reserve_pinned<Corner>(std::bit_ceil(std::max(rows, min_rows)));
  }

  [[nodiscard]] std::span<const Corner> download_table(const Corner* from, unsigned rows) const {
    Corner* const table = reserve_table(rows);
    download(table, from, rows);
    return {table, rows};
  }

  [[nodiscard]] Bins fill_bins(std::uint64_t scale, unsigned capacity) const {
    auto* const both = workspace_.counts.reserve<unsigned>(gpu_, 2 * Bins::counter_words);
    unsigned* counters = std::exchange(workspace_.clear_counts, nullptr);
    if (counters == nullptr) {
      counters = both;
      fill_zero(gpu_, counters, Bins::counter_words, "clear the counts of corners");
    }
    const Bins bins{.scale = scale,
                    .height = static_cast<unsigned>(input_.height()),
                    .capacity = capacity,
                    .corners = corners_,
                    .counters = counters,
                    .next_counters = counters == both ? both + Bins::counter_words : both};

    const Rect& area = job_.area;
    const dim3 grid(divide_up(area.x + area.width - 1 - first_tile_left(area), reported_width),
                    divide_up(area.height, reported_height));
    constexpr double work_per_weight = 16;
    const int side = 2 * job_.disc.half_side + 3;
    with_quad_stride(quad_stride(input_), [&](auto stride) {
      launch_in_bands(
          gpu_,
          job_.disc.half_side == square_half_side ? search_tiles<stride.value, square_half_side>
                                                  : search_tiles<stride.value, max_radius - 1>,
          {grid, tile_threads}, work_per_weight * tile_width * tile_height * side * side,
          QuadReader<stride.value>(input_), job_,
          CoarseReject(job_, input_.channels[0].sample.depth), coarse_weights_, bins);
    });
    workspace_.clear_counts = bins.next_counters;
    return bins;
  }

  template <class T>
  void download(T* to, const T* from, std::size_t count) const {
    check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDeviceToHost, gpu_.stream),
          "download corners");
    finish();
  }

  void finish() const { wait(gpu_, "find corners"); }

  const Gpu& gpu_;
  const Image& input_;
  const Job& job_;
  CoarseWeights coarse_weights_;
  Workspace& workspace_;
  unsigned bin_capacity_;
  Corner* corners_;
  Outcome* outcome_;
};

/// The coarse weights in device memory, where the exact ones follow them.
CoarseWeights weights_on(const Gpu& gpu, Workspace& workspace) {
  const std::vector<unsigned>& exact = workspace.weights;
  const std::size_t last = exact.size() - 1;
  const auto shift = static_cast<int>(std::bit_width(last / CoarseWeights::count));
  auto* const weights = workspace.device_weights.reserve<unsigned>(
      gpu, CoarseWeights::count + workspace.max_value + 1);
  if (!workspace.weights_uploaded) {
    std::vector<unsigned> both;
    both.reserve(CoarseWeights::count + exact.size());
    for (std::size_t step = 1; step <= CoarseWeights::count; ++step) {
      both.push_back(exact[std::min((step << shift) - 1, last)]);
    }
    both.insert(both.end(), exact.begin(), exact.end());
    upload(gpu, weights, both.data(), both.size(), "upload the weights");
    workspace.weights_uploaded = true;
  }
  return {weights, shift};
}

}  // namespace

std::span<const Corner> find_corners(const Gpu& gpu, const Image& input, Job job,
                                     Workspace& workspace) {
  const CoarseWeights coarse_weights = weights_on(gpu, workspace);
  job.weights.by_difference = coarse_weights.by_step + CoarseWeights::count;
  const Search search(gpu, input, job, coarse_weights, workspace);
  const bool likely_few = std::min(job.max_corners, workspace.last_found) <= max_ranked;
  const auto ranked = likely_few ? search.by_ranking() : std::nullopt;
  return ranked ? *ranked : search.by_sorting();
}

}  // namespace cudavision::susan
