// SPDX-License-Identifier: LGPL-2.1-or-later
// Turns the parameters into tiles and tables, and runs the steps in order.
#include "kernels/equalize/equalize.h"

#include <algorithm>
#include <bit>
#include <string>

#include "kernels/core/error.h"
#include "kernels/equalize/coarse_bins.h"
#include "kernels/equalize/remap.h"

namespace cudavision::equalize {
namespace {

/// Keeps the entries of all tables to 2^24.
void check_tiles(int tiles, int depth) {
  const int limit = std::min(1 << (24 - depth) / 2, max_tiles);
  if (tiles < 1 || tiles > limit) {
    throw Error(Error::Kind::settings, "tiles (" + std::to_string(tiles) + ") must be from 1 to " +
                                           std::to_string(limit) + " for video of " +
                                           std::to_string(depth) + " bits");
  }
}

/// As in OpenCV, unless the tiles divide both sides, each side grows to the next multiple.
histogram::Tiling tiling_of(const Image& image, int tiles) {
  const int extra = image.width() % tiles == 0 && image.height() % tiles == 0 ? 0 : 1;
  return {{0, 0, image.width() / tiles + extra, image.height() / tiles + extra}, tiles};
}

/// Nothing if each stored value has a bin.
std::optional<CoarseBins> coarse_bins_of(const Image& image, const histogram::Tiling& tiling,
                                         const Parameters& parameters) {
  const auto values = static_cast<unsigned>(histogram::bin_count(image));
  const auto wanted = static_cast<unsigned>(parameters.bins);
  if (wanted == 0 || wanted >= values || parameters.method == Method::stretch) {
    return std::nullopt;
  }
  const auto black = static_cast<unsigned>(image.colorimetry.black);
  const auto white = static_cast<unsigned>(image.colorimetry.white);
  // So 256 gives a limited range of any depth the 220 levels that it has at 8 bits.
  const unsigned used = std::max(((white - black + 1) * wanted + values - 1) / values, 2U);
  return CoarseBins{values,
                    black,
                    white,
                    used - 1,
                    std::max(std::bit_ceil(used), 256U),
                    static_cast<int>(tiling.count())};
}

TableJob describe_tables(const Image& image, const histogram::Tiling& tiling,
                         const std::optional<CoarseBins>& coarse, const Parameters& parameters) {
  TableJob job{.method = parameters.method,
               .tiles = static_cast<int>(tiling.count()),
               .bins = static_cast<unsigned>(histogram::bin_count(image)),
               .pixels = static_cast<unsigned>(tiling.first.width * tiling.first.height),
               .black = static_cast<unsigned>(image.colorimetry.black),
               .white = static_cast<unsigned>(image.colorimetry.white)};
  if (coarse) {
    job.bins = coarse->stride;
    job.black = 0;
    job.white = coarse->last;
  }
  const double pixels = job.pixels;
  if (parameters.method == Method::clahe) {
    const double clip = parameters.clip_limit * pixels / (job.white - job.black + 1);
    job.clip = parameters.clip_limit > 0 ? static_cast<unsigned>(std::clamp(clip, 1.0, pixels))
                                         : job.pixels;
  } else if (parameters.method == Method::stretch) {
    const auto share = [&](double per_cent) {
      return static_cast<unsigned>(std::min(pixels * per_cent / 100, pixels - 1));
    };
    job.low_rank = share(parameters.low);
    job.high_rank = std::max(job.pixels - 1 - share(100 - parameters.high), job.low_rank);
  }
  return job;
}

}  // namespace

void Equalizer::equalize(const Executor& executor, const Image& input, const Image& output,
                         const Parameters& parameters) {
  const TableKind kind{.method = parameters.method,
                       .tiles = parameters.method == Method::clahe ? parameters.tiles : 1,
                       .bins = parameters.bins,
                       .depth = input.channels[0].sample.depth,
                       .black = input.colorimetry.black,
                       .white = input.colorimetry.white,
                       .processor = executor.index()};
  check_tiles(kind.tiles, kind.depth);
  const histogram::Tiling tiling = tiling_of(input, kind.tiles);
  const std::optional<CoarseBins> coarse = coarse_bins_of(input, tiling, parameters);
  TableJob job = describe_tables(input, tiling, coarse, parameters);
  job.new_share = kept_ == kind ? static_cast<float>(1 - parameters.smoothing) : 1;
  reset();
  std::visit(
      [&](const auto& processor) {
        auto* const tables =
            tables_.reserve<float>(processor, tiling.count() * histogram::bin_count(input));
        job.counts = counter_.count(processor, input, tiling);
        job.tables = tables;
        if (coarse) {
          auto* const merged =
              coarse_counts_.reserve<std::uint32_t>(processor, tiling.count() * job.bins);
          merge_counts(processor, *coarse, job.counts, merged);
          job.counts = merged;
          job.tables = coarse_tables_.reserve<float>(processor, tiling.count() * job.bins);
        }
        make_tables(processor, job);
        if (coarse) {
          interpolate_tables(processor, *coarse, job.tables, tables);
        }
        remap(processor, input, output,
              {.levels = tables,
               .bins = histogram::bin_count(input),
               .side = tiling.side,
               .tiles_per_column = 1 / static_cast<float>(tiling.first.width),
               .tiles_per_row = 1 / static_cast<float>(tiling.first.height)});
      },
      executor);
  kept_ = kind;
}

}  // namespace cudavision::equalize
