// SPDX-License-Identifier: LGPL-2.1-or-later
// Erosion and dilation on the CPU, after Urbach and Wilkinson. A stencil is a set of horizontal
// chords. A table of the maxima over chords of one length serves all that have it, and gives the
// table for up to three times that length in one pass.
#include <algorithm>
#include <map>
#include <memory>

#include "kernels/core/cancellation.h"
#include "kernels/core/dispatch.h"
#include "kernels/core/parallel.h"
#include "kernels/core/vectorised.h"
#include "kernels/morphology/planes.h"

namespace cudavision::morphology {
namespace {

using Index = std::ptrdiff_t;

/// How to filter a tile. The tile and its border lie in one array, so offsets are plain indices.
struct TilePlan {
  struct Level {
    Index stretch[2] = {};  ///< Each entry of the table takes in these two, unless they are 0.
    std::vector<Index> chords{};
  };

  TilePlan(const Step& step, const Planes& like)
      : box{step.stencil.left() * like.step, step.stencil.top(),
            (step.stencil.width() - 1) * like.step + 1, step.stencil.height()},
        tile_height(std::min(like.height, std::max(16, 2 * box.height))),
        tile_width(std::min(like.width, tile_width_for(like, tile_height))),
        pitch(tile_width + box.width - 1),
        flip(flip_for(step.extreme, like)),
        is_box(step.stencil.is_box()) {
    const Stencil& stencil = step.stencil;
    if (is_box) {
      lengthen(1, stencil.width(), like.step);
      lengthen(1, stencil.height(), pitch);
      return;
    }
    std::map<int, std::vector<Index>> chords_by_length;
    for (int y = 0; y < box.height; ++y) {
      const auto is_set = [&](int x) { return stencil.has(stencil.left() + x, box.y + y); };
      for (const Run& run : find_runs(0, stencil.width() - 1, is_set)) {
        chords_by_length[run.length].push_back(y * pitch + Index{run.first} * like.step);
      }
    }
    levels.emplace_back();
    int covered = 1;
    for (auto& [length, chords] : chords_by_length) {
      lengthen(covered, length, like.step);
      covered = length;
      levels.back().chords = std::move(chords);
    }
  }

  void lengthen(int covered, int length, Index step) {
    while (covered < length) {
      const int gain = std::min(length - covered, 2 * covered);
      levels.push_back({{std::min(gain, covered) * step, gain * step}});
      covered += gain;
    }
  }

  /// Tiles should stay in cache, without being mostly border. They hold whole words.
  static int tile_width_for(const Planes& like, int tile_height) {
    constexpr int tile_bytes = 64 << 10;
    const int fitting = tile_bytes / like.sample_bytes / tile_height / 4 * 4;
    return std::clamp(fitting, 512 * like.step, 2048);
  }

  Rect box;  ///< In samples.
  int tile_height;
  int tile_width;
  Index pitch;
  unsigned flip;
  bool is_box;  ///< Then the last table is the result.
  std::vector<Level> levels;
};

template <class Sample>
void write_larger(Sample* __restrict to, const Sample* a, const Sample* b, const Sample* c,
                  Index count) {
  for (Index i = 0; i < count; ++i) {
    to[i] = std::max(std::max(a[i], b[i]), c[i]);
  }
}

template <class Sample>
void raise_to(Sample* __restrict to, const Sample* a, const Sample* b, Index count) {
  for (Index i = 0; i < count; ++i) {
    to[i] = std::max(std::max(a[i], b[i]), to[i]);
  }
}

template <class Sample>
void write_flipped(Sample* __restrict to, const Sample* from, Sample flip, Sample bits,
                   Index count) {
  for (Index i = 0; i < count; ++i) {
    to[i] = (from[i] ^ flip) & bits;
  }
}

void copy_bits(std::uint8_t* __restrict to, const std::uint8_t* from, std::uint32_t bits,
               Index bytes) {
  for (Index i = 0; i < bytes; i += sizeof bits) {
    std::uint32_t result = 0;
    std::uint32_t original = 0;
    std::memcpy(&result, to + i, sizeof bits);
    std::memcpy(&original, from + i, sizeof bits);
    result = (result & ~bits) | (original & bits);
    std::memcpy(to + i, &result, sizeof bits);
  }
}

/// Filters tiles one after another, in the same memory.
template <class Sample>
class TileFilter {
 public:
  TileFilter(const TilePlan& plan, const Planes& from, const Planes& to)
      : plan_(plan),
        from_(from),
        to_(to),
        capacity_(plan.pitch * (plan.tile_height + plan.box.height - 1)),
        memory_(std::make_unique_for_overwrite<Sample[]>(3 * capacity_)) {}

  void filter(int plane, const Rect& tile) {
    Sample* table = memory_.get();
    Sample* next_table = table + capacity_;
    Sample* gathered = next_table + capacity_;
    Index entries = load(plane, tile, table);
    if (!plan_.is_box) {
      std::fill_n(gathered, tile.height * plan_.pitch, 0);
    }
    for (const auto& [stretch, chords] : plan_.levels) {
      if (stretch[1] > 0) {
        entries -= stretch[1];
        write_larger(next_table, table, table + stretch[0], table + stretch[1], entries);
        std::swap(table, next_table);
      }
      for (Index row = 0; row < tile.height * plan_.pitch; row += plan_.pitch) {
        for (std::size_t i = 0; i < chords.size(); i += 2) {
          raise_to(gathered + row, table + row + chords[i],
                   table + row + chords[std::min(i + 1, chords.size() - 1)], tile.width);
        }
      }
    }
    for (int y = 0; y < tile.height; ++y) {
      write_flipped<Sample>(samples(to_, plane, tile.y + y) + tile.x,
                            (plan_.is_box ? table : gathered) + y * plan_.pitch, plan_.flip,
                            to_.value_bits, tile.width);
      if (to_.copied_bits != 0) {
        copy_bits(to_.row(plane, tile.y + y) + tile.x, from_.row(plane, tile.y + y) + tile.x,
                  to_.copied_bits, tile.width);
      }
    }
  }

 private:
  static Sample* samples(const Planes& planes, int plane, int y) {
    return reinterpret_cast<Sample*>(planes.row(plane, y));
  }

  /// Returns how many entries it wrote.
  Index load(int plane, const Rect& tile, Sample* table) const {
    const Index pitch = plan_.pitch;
    const int left = tile.x + plan_.box.x;
    const int rows = tile.height + plan_.box.height - 1;
    const Index begin = std::clamp<Index>(-left, 0, pitch);
    const Index end = std::clamp<Index>(from_.width - left, begin, pitch);
    for (int y = tile.y + plan_.box.y, row = 0; row < rows; ++row, ++y, table += pitch) {
      const Index inside = y >= 0 && y < from_.height ? end - begin : 0;
      std::fill_n(table, begin, 0);
      if (inside > 0) {
        write_flipped<Sample>(table + begin, samples(from_, plane, y) + (left + begin), plan_.flip,
                              from_.value_bits, inside);
      }
      std::fill(table + begin + inside, table + pitch, 0);
    }
    return rows * pitch;
  }

  const TilePlan& plan_;
  const Planes& from_;
  const Planes& to_;
  Index capacity_;
  std::unique_ptr<Sample[]> memory_;
};

template <class Sample>
void filter_planes(const TilePlan& plan, const Planes& from, const Planes& to) {
  constexpr int max_tasks = 64;
  const int columns = divide_up(to.width, plan.tile_width);
  const int per_plane = columns * divide_up(to.height, plan.tile_height);
  const int tiles = per_plane * to.count;
  parallel_for(tiles, divide_up(tiles, max_tasks), [&](int begin, int end) {
    TileFilter<Sample> filter(plan, from, to);
    for (int tile = begin; tile < end; ++tile) {
      throw_if_cancelled();
      const int x = tile % columns * plan.tile_width;
      const int y = tile % per_plane / columns * plan.tile_height;
      const Rect area{x, y, std::min(plan.tile_width, to.width - x),
                      std::min(plan.tile_height, to.height - y)};
      run_vectorised([&] { filter.filter(tile / per_plane, area); });
    }
  });
}

}  // namespace

std::vector<Pass> plan_passes(const Cpu& /*cpu*/, std::span<const Step> steps, const Planes& like) {
  const auto filter = with_sample_type(like.sample_bytes,
                                       []<class Sample>(Sample) { return &filter_planes<Sample>; });
  std::vector<Pass> passes;
  for (const Step& step : steps) {
    passes.insert(passes.end(), step.count,
                  [filter, plan = std::make_shared<const TilePlan>(step, like)](
                      const Planes& from, const Planes& to, Transfers& /*pending*/) {
                    filter(*plan, from, to);
                  });
  }
  return passes;
}

}  // namespace cudavision::morphology
