// SPDX-License-Identifier: LGPL-2.1-or-later
// Padding and the prefilter on the CPU.
#include <algorithm>
#include <utility>

#include "kernels/core/dispatch.h"
#include "kernels/core/parallel.h"
#include "kernels/imgproc/padded_plane.h"

namespace cudavision::imgproc {

namespace {

/// Four columns, or four rows, that go through the prefilter together.
using Lanes = float __attribute__((vector_size(16)));
constexpr int lanes = 4;

template <class Pixel>
void prefilter_tile(const Padded& frame, const Spline& spline, int tile) {
  constexpr int columns = Spline::tile_width + 2 * run_margin;
  const int left = spline.left_of(tile);
  const int top = spline.top_of(tile);
  const Basis basis = spline.basis;
  float between[columns][Spline::tile_height];
  Lanes run[run_samples];
  for (int x = 0; x < columns; x += lanes) {
    for (int n = 0; n < run_samples; ++n) {
      const Pixel* samples = frame.at<Pixel>(left - run_margin + x, top - run_margin + n);
      run[n] = Lanes{1.0F * samples[0], 1.0F * samples[1], 1.0F * samples[2], 1.0F * samples[3]};
    }
    basis.prefilter(run);
    for (int lane = 0; lane < lanes; ++lane) {
      for (int n = 0; n < run_length; ++n) {
        between[x + lane][n] = run[run_margin + n][lane];
      }
    }
  }
  for (int y = 0; y < Spline::tile_height; y += lanes) {
    for (int x = 0; x < Spline::tile_width; x += run_length) {
      for (int n = 0; n < run_samples; ++n) {
        std::memcpy(&run[n], &between[x + n][y], sizeof(Lanes));
      }
      basis.prefilter(run);
      for (int lane = 0; lane < lanes; ++lane) {
        float* coefficients = spline.at(left + x, top + y + lane);
        for (int n = 0; n < run_length; ++n) {
          coefficients[n] = run[run_margin + n][lane];
        }
      }
    }
  }
}

}  // namespace

void pad(const Cpu& /*cpu*/, const Samples& samples, const Padded& padded) {
  const std::ptrdiff_t bytes = padded.bytes;
  for_each_index(padded.rows, divide_up(1 << 20, padded.row_bytes), [&](int y) {
    const std::uint8_t* from = samples.row(reflect_101_once(y - Padded::lead, samples.height));
    std::uint8_t* to = padded.data + std::ptrdiff_t{y} * padded.row_bytes + Padded::lead * bytes;
    const auto reflect = [&](int begin, int end) {
      for (int x = begin; x < end; ++x) {
        const std::uint8_t* sample = from + reflect_101_once(x, samples.width) * bytes;
        to[x * bytes] = sample[0];
        to[x * bytes + bytes - 1] = sample[bytes - 1];
      }
    };
    reflect(-Padded::lead, 0);
    std::copy_n(from, samples.width * bytes, to);
    reflect(samples.width, padded.row_bytes / padded.bytes - Padded::lead);
  });
}

void prefilter(const Cpu& /*cpu*/, const Padded& frame, const Spline& spline) {
  with_sample_type(frame.bytes, [&]<class Pixel>(Pixel) {
    for_each_index(spline.tile_count(), 32, [&](int tile) {
      if (std::exchange(spline.tiles_needed[tile], 0) != 0) {
        prefilter_tile<Pixel>(frame, spline, tile);
      }
    });
  });
}

}  // namespace cudavision::imgproc
