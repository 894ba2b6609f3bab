// SPDX-License-Identifier: LGPL-2.1-or-later
// Four kernels and one wait a frame. The last kernel writes the table straight to host memory.
#include <algorithm>

#include "kernels/core/memory.h"
#include "kernels/label/regions.cuh"
#include "kernels/label/strips.cuh"
#include "kernels/label/workspace.h"

namespace cudavision::label {
namespace {

/// As tall as shared memory allows, since seams cost more than rows, in whole waves of one block
/// for each multiprocessor.
Strips choose_strips(const Gpu& gpu, const Rect& roi) {
  constexpr int min_words = 512;
  const std::size_t fixed_bytes = StripBlock::shared_bytes({roi, 0});
  const std::size_t row_bytes = StripBlock::shared_bytes({roi, 1}) - fixed_bytes;
  const Strips one_row{roi, 1};
  const int max_rows = std::clamp<int>((gpu.shared_bytes_per_block - fixed_bytes) / row_bytes, 1,
                                       (Strips::max_runs - 1) / one_row.run_capacity());
  const int waves = divide_up(divide_up(roi.height, max_rows), gpu.multiprocessors);
  const int rows = std::max(divide_up(roi.height, waves * gpu.multiprocessors),
                            min_words / one_row.word_capacity());
  return {roi, std::min({rows, max_rows, roi.height})};
}

Job make_job(const Gpu& gpu, const Strips& strips, const Parameters& parameters,
             Workspace& workspace, Table table) {
  const std::size_t count = strips.count();
  const unsigned piece_capacity =
      std::min<unsigned>(workspace.piece_capacity, strips.run_capacity());
  const std::size_t pieces = count * piece_capacity;
  return {.parameters = parameters,
          .map = {.strips = strips,
                  .piece_capacity = piece_capacity,
                  .words = workspace.words.reserve<Word>(gpu, count * strips.word_capacity()),
                  .run_pieces = workspace.run_pieces.reserve<std::uint16_t>(
                      gpu, count * strips.run_capacity()),
                  .parents = workspace.parents.reserve<unsigned>(gpu, pieces),
                  .ids = workspace.ids.reserve<unsigned>(gpu, pieces)},
          .sums = workspace.sums.reserve<RegionSums>(gpu, pieces),
          .counts = workspace.counts.reserve<StripCounts>(gpu, count),
          .outcome = workspace.counts.reserve_pinned<Outcome>(1),
          .regions = table == Table::host
                         ? workspace.regions.reserve_pinned<Region>(workspace.region_capacity)
                         : workspace.regions.reserve<Region>(gpu, workspace.region_capacity),
          .region_capacity = workspace.region_capacity};
}

Outcome run(const Gpu& gpu, const Image& input, const Job& job) {
  const Strips& strips = job.map.strips;
  const unsigned count = strips.count();
  const auto shared_bytes = static_cast<unsigned>(StripBlock::shared_bytes(strips));
  with_quad_stride(quad_stride(input), [&](auto stride) {
    launch(gpu, label_strips<stride.value>, {count, strip_threads, shared_bytes},
           QuadReader<stride.value>(input), job, shared_bytes);
  });
  if (count > 1) {
    const dim3 seams(divide_up(strips.words_per_row() * word_bits, seam_columns), count - 1);
    launch_chained(gpu, join_seams, seams, seam_threads, job);
    launch_chained(gpu, gather_pieces, count, piece_threads, job);
  }
  launch_chained(gpu, number_regions, count, piece_threads, job);
  wait(gpu, "label a frame");
  return *job.outcome;
}

}  // namespace

Labelling find_regions(const Gpu& gpu, const Image& input, const Parameters& parameters,
                       Workspace& workspace, Table table) {
  constexpr unsigned first_piece_capacity = 1024;
  constexpr unsigned first_region_capacity = 16384;
  workspace.piece_capacity = std::max(workspace.piece_capacity, first_piece_capacity);
  workspace.region_capacity = std::max(workspace.region_capacity, first_region_capacity);
  const Strips strips = choose_strips(gpu, parameters.roi);
  // Room grows by half beyond the need, so that a stream soon stops coming round again.
  for (;;) {
    const Job job = make_job(gpu, strips, parameters, workspace, table);
    const Outcome outcome = run(gpu, input, job);
    if (outcome.max_pieces > job.map.piece_capacity) {
      workspace.piece_capacity = outcome.max_pieces + outcome.max_pieces / 2;
    } else if (outcome.regions > job.region_capacity) {
      workspace.region_capacity = outcome.regions + outcome.regions / 2;
    } else {
      return {{job.regions, outcome.regions}, job.map};
    }
  }
}

}  // namespace cudavision::label
