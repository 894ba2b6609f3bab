// SPDX-License-Identifier: LGPL-2.1-or-later
// Runs the stages and their searches in order, on either back end.
#include "kernels/tracker/tracker.h"

#include <algorithm>
#include <cmath>

#include "kernels/core/error.h"
#include "kernels/core/memory.h"
#include "kernels/tracker/dcf/stages.h"

namespace cudavision::tracker {
namespace {

/// More tiles than this are searched in several rounds, which bounds their memory.
constexpr int tiles_per_round = 4096;

View view_of(const auto& processor, const Image& frame, Scratch& storage) {
  return {imgproc::intensities(processor, frame, storage), frame.channels[0].sample.depth};
}

Span span_of(double start, double size) {
  return {to_fixed(start) + to_fixed(size) / 2, to_fixed(size)};
}

std::vector<Observation> observations_of(std::span<const Status> table) {
  const auto real = [](Fixed number) { return static_cast<double>(number) / unit; };
  std::vector<Observation> observations;
  observations.reserve(table.size());
  for (const Status& status : table) {
    const auto& [x, y] = status.pose;
    const State sought = status.missed > 0 ? State::lost : State::found;
    observations.push_back(
        {{real(x.centre - x.size / 2), real(y.centre - y.size / 2), real(x.size), real(y.size)},
         real(status.score),
         status.blank ? State::blank : sought});
  }
  return observations;
}

template <class Level>
correlation::Batch batch_of(int count, int radius) {
  return {count, Level::cells, Level::cells, radius};
}

}  // namespace

void check_boxes(std::span<const Box> boxes) {
  const auto refuse = [](const std::string& reason) { throw Error(Error::Kind::settings, reason); };
  if (boxes.size() > max_boxes) {
    refuse("there are " + std::to_string(boxes.size()) + " boxes, and the limit is " +
           std::to_string(max_boxes));
  }
  for (const Box& box : boxes) {
    if (std::min(box.width, box.height) < 1 || std::max(box.width, box.height) > largest_side) {
      refuse("a width or a height is not between 1 and " + std::to_string(largest_side));
    }
    if (std::max(std::abs(box.x), std::abs(box.y)) > furthest_corner) {
      refuse("a coordinate is beyond " + std::to_string(furthest_corner));
    }
  }
}

auto Tracker::filter_pass(const auto& processor, const auto& pass, const Image& frame) {
  return dcf::FilterPass{pass, dcf::ColourReader(frame), tables_.reserve<dcf::Tables>(processor, 1),
                         models_.reserve<dcf::Model>(processor, count_), count_};
}

void Tracker::run_filter(const auto& processor, const auto& stage, int jobs) {
  // Room for the largest stage, so that only the first frame allocates.
  const int round = std::min(dcf::looks * count_, dcf::jobs_per_round(processor));
  auto* workspaces = workspaces_.reserve<dcf::Workspace>(processor, round);
  for (int first = 0; first < jobs; first += round) {
    dcf::run_round(processor, stage, first, std::min(jobs - first, round), workspaces);
  }
}

std::vector<Observation> Tracker::start(const Executor& executor, const Image& frame,
                                        std::span<const Box> boxes, Method method) {
  check_boxes(boxes);
  method_ = method;
  count_ = static_cast<int>(boxes.size());
  if (count_ == 0) {
    return {};
  }
  return std::visit(
      [&](const auto& processor) {
        const Pass pass{.view = view_of(processor, frame, intensities_),
                        .rules = {},
                        .targets = targets_.reserve<Target>(processor, count_),
                        .table = reserve_result<Status>(processor, table_, count_)};
        std::ranges::transform(boxes, pass.table, [](const Box& box) {
          return Status{{span_of(box.x, box.width), span_of(box.y, box.height)}};
        });
        run(processor, Start{pass}, count_);
        if (method == Method::dcf) {
          const dcf::Tables tables;
          upload(processor, tables_.reserve<dcf::Tables>(processor, 1), &tables, 1, "track boxes");
          run_filter(processor, dcf::Learn{filter_pass(processor, pass, frame)}, count_);
        }
        wait(processor, "track boxes");
        return observations_of({pass.table, boxes.size()});
      },
      executor);
}

std::vector<Observation> Tracker::follow(const Executor& executor, const Image& frame,
                                         const Parameters& parameters) {
  if (count_ == 0) {
    return {};
  }
  const Rules rules{parameters.search_radius, to_fixed(parameters.learning_rate),
                    static_cast<Fixed>(std::ceil(parameters.min_score * unit)),
                    parameters.adapt_scale};
  // Room for the worst case, so that losing a box allocates nothing.
  const int max_slots = count_ * Sweep::max_tiles(rules);
  const int round = std::min(max_slots, tiles_per_round);
  static_assert(tiles_per_round >= Target::max_probes * max_boxes);

  return std::visit(
      [&](const auto& processor) {
        const Pass pass{.view = view_of(processor, frame, intensities_),
                        .rules = rules,
                        .targets = targets_.reserve<Target>(processor, count_),
                        .table = reserve_result<Status>(processor, table_, count_),
                        .queries = queries_.reserve<Query>(processor, round)};
        Window* tiles = tiles_.reserve<Window>(processor, round);
        Peak* tile_peaks = tile_peaks_.reserve<Peak>(processor, max_slots);
        Peak* peaks = peaks_.reserve<Peak>(processor, std::size_t{Target::max_probes} * count_);
        const auto seek = [&](const auto& stage, const correlation::Batch& batch, Peak* found) {
          run(processor, stage, batch.count);
          correlation::search(processor, batch, pass.queries, found, search_);
        };

        const std::span<const Status> table(pass.table, count_);
        int slots_per_box = 0;
        int slots_if_found = 0;
        int tile_radius = 0;
        for (const Status& status : table) {
          const Sweep sweep = pass.sweep(status);
          slots_per_box = std::max(slots_per_box, sweep.tile_count());
          slots_if_found = std::max(slots_if_found, status.missed == 0 ? sweep.tile_count() : 0);
          tile_radius = std::max(tile_radius, sweep.radius());
        }
        const int slots = count_ * slots_per_box;
        for (int first = 0; first < slots; first += round) {
          seek(Scan{pass, slots_per_box, slots_if_found, first, tiles},
               batch_of<Coarse>(std::min(slots - first, round), tile_radius), tile_peaks + first);
        }
        seek(Propose{pass, slots_per_box, tile_peaks}, batch_of<Fine>(2 * count_, near_radius),
             peaks);
        const int sizes = rules.sizes() * count_;
        if (method_ == Method::dcf) {
          const dcf::FilterPass filter = filter_pass(processor, pass, frame);
          run_filter(processor, dcf::Detect{filter, peaks}, dcf::looks * count_);
          seek(dcf::Refine{pass, filter.models, peaks}, batch_of<Fine>(sizes, dcf::refining_radius),
               peaks);
          run_filter(processor, dcf::Update{filter, peaks}, count_);
        } else {
          seek(Measure{pass, peaks}, batch_of<Fine>(sizes, measuring_radius), peaks);
          run(processor, Settle{pass, peaks}, count_);
        }
        wait(processor, "track boxes");
        return observations_of(table);
      },
      executor);
}

}  // namespace cudavision::tracker
