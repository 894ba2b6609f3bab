// SPDX-License-Identifier: LGPL-2.1-or-later
// The sums come out exact. A transform takes at most 2^20 bytes of the pattern, so a sum is below
// 2^44, and a double's rounding errors stay far under a half.
#include "kernels/template_match/fft_correlation.h"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "kernels/core/cancellation.h"
#include "kernels/core/vectorised.h"
#include "kernels/correlation/sums.h"

namespace cudavision::template_match {
namespace {

using imgproc::Samples;

constexpr int lanes = 8;
constexpr int longest_block = 1024;
constexpr int longest_transform = 2048;

/// A cell of each of several transforms that run side by side.
struct Cells {
  double real[lanes] = {};
  double imaginary[lanes] = {};
};

/// Radix 2, in place. The spectrum stays in bit-reversed order, which a product does not mind.
class Fourier {
 public:
  explicit Fourier(int length) : length_(length) {
    for (int i = 0; i < length / 2; ++i) {
      twiddles_.push_back(std::polar(1.0, -2 * std::numbers::pi * i / length));
    }
  }

  void forward(Cells* cells) const {
    for (int span = length_ / 2; span > 0; span /= 2) {
      pass(cells, span, [](auto& ar, auto& ai, auto& br, auto& bi, double c, double s) {
        const double dr = ar - br;
        const double di = ai - bi;
        ar += br;
        ai += bi;
        br = dr * c - di * s;
        bi = dr * s + di * c;
      });
    }
  }

  /// Leaves the values times the length.
  void backward(Cells* cells) const {
    for (int span = 1; span < length_; span *= 2) {
      pass(cells, span, [](auto& ar, auto& ai, auto& br, auto& bi, double c, double s) {
        const double dr = br * c + bi * s;
        const double di = bi * c - br * s;
        br = ar - dr;
        bi = ai - di;
        ar += dr;
        ai += di;
      });
    }
  }

 private:
  void pass(Cells* cells, int span, const auto& butterfly) const {
    const int step = length_ / (2 * span);
    const auto apply = [&](Cells& __restrict a, Cells& __restrict b, std::complex<double> twiddle) {
      for (int lane = 0; lane < lanes; ++lane) {
        butterfly(a.real[lane], a.imaginary[lane], b.real[lane], b.imaginary[lane], twiddle.real(),
                  twiddle.imag());
      }
    };
    for (int start = 0; start < length_; start += 2 * span) {
      for (int i = 0; i < span; ++i) {
        apply(cells[start + i], cells[start + i + span], twiddles_[i * step]);
      }
    }
  }

  int length_;
  std::vector<std::complex<double>> twiddles_;
};

/// How one axis is cut up: the pattern into blocks, the positions into tiles.
struct Axis {
  int length = 0;  ///< Of the transform.
  int block = 0;
  int tile = 0;
  double cells = 0;  ///< Transformed for all pairs of a block and a tile.

  Axis(int pattern, int positions) {
    double lowest = INFINITY;
    for (int blocks = divide_up(pattern, longest_block), tries = 0; tries < 3; ++blocks, ++tries) {
      const int size = divide_up(pattern, blocks);
      for (int trial = lanes; trial <= longest_transform; trial *= 2) {
        if (trial < size) {
          continue;
        }
        // The pattern's own transform counts as a tile.
        const int tiles = divide_up(positions, trial - size + 1);
        if (const double work = blocks * (tiles + 1.0) * trial * std::log2(trial); work < lowest) {
          lowest = work;
          length = trial;
          block = size;
          tile = trial - size + 1;
          cells = 1.0 * blocks * tiles * trial;
        }
      }
    }
  }
};

/// Circular correlation in two dimensions. The real and the imaginary part each carry a tile.
class Correlator {
 public:
  enum Part { real, imaginary };

  Correlator(int width, int height)
      : width_(width),
        height_(height),
        across_(width),
        down_(height),
        strips_(static_cast<std::size_t>(width) * height / lanes),
        kernel_(strips_.size()),
        rows_(width) {}

  /// Fills a part with the bits `mask` of the samples, after a `shift`, and with zeros around them.
  void load(Part part, const Samples& samples, int shift = 0, unsigned mask = ~0U) {
    for (int left = 0; left < width_; left += lanes) {
      for (int y = 0; y < height_; ++y) {
        double* const values = at(part, left, y);
        const int count = y < samples.height ? std::min(samples.width - left, lanes) : 0;
        std::fill_n(values, lanes, 0);
        for (int i = 0; i < count; ++i) {
          values[i] = static_cast<int>(samples.at(left + i, y) >> shift & mask);
        }
      }
    }
  }

  /// Makes what is loaded the pattern.
  void learn() {
    transform([&](Cells* kernel) { std::ranges::copy(rows_, kernel); });
  }

  void correlate() {
    transform([&](const Cells* kernel) {
      for (int x = 0; x < width_; ++x) {
        const Cells a = rows_[x];
        const Cells b = kernel[x];
        for (int i = 0; i < lanes; ++i) {
          rows_[x].real[i] = a.real[i] * b.real[i] + a.imaginary[i] * b.imaginary[i];
          rows_[x].imaginary[i] = a.imaginary[i] * b.real[i] - a.real[i] * b.imaginary[i];
        }
      }
      across_.backward(rows_.data());
    });
    for (std::size_t start = 0; start < strips_.size(); start += height_) {
      down_.backward(&strips_[start]);
    }
  }

  /// Adds a part's sums, after a `shift`, to `tile` of a plane of sums that is `stride` wide.
  void add_to(Part part, std::uint64_t* sums, std::size_t stride, const Rect& tile, int shift) {
    const double scale = 1.0 / (width_ * height_);
    for (int y = 0; y < tile.height; ++y) {
      std::uint64_t* const row = sums + (tile.y + y) * stride + tile.x;
      for (int left = 0; left < tile.width; left += lanes) {
        const double* const values = at(part, left, y);
        for (int i = 0; i < std::min(tile.width - left, lanes); ++i) {
          // NOLINTNEXTLINE(bugprone-incorrect-roundings): no sum is negative.
          row[left + i] += static_cast<std::int64_t>(values[i] * scale + 0.5) << shift;
        }
      }
    }
  }

 private:
  double* at(Part part, int left, int y) {
    Cells& cells = strips_[static_cast<std::size_t>(left / lanes) * height_ + y];
    return part == real ? cells.real : cells.imaginary;
  }

  /// Transforms the columns, then each group of rows. `use` finds their spectrum in `rows_`, and is
  /// given the pattern's; what it leaves there replaces the rows.
  void transform(const auto& use) {
    for (std::size_t start = 0; start < strips_.size(); start += height_) {
      down_.forward(&strips_[start]);
    }
    for (int top = 0; top < height_; top += lanes) {
      const auto each_square = [&](const auto& copy) {
        for (int left = 0; left < width_; left += lanes) {
          copy(&strips_[static_cast<std::size_t>(left / lanes) * height_ + top], &rows_[left]);
        }
      };
      each_square([](const Cells* strip, Cells* rows) { transpose(strip, rows); });
      across_.forward(rows_.data());
      use(&kernel_[static_cast<std::size_t>(top / lanes) * width_]);
      each_square([](Cells* strip, const Cells* rows) { transpose(rows, strip); });
    }
  }

  static void transpose(const Cells* __restrict from, Cells* __restrict to) {
    for (int i = 0; i < lanes; ++i) {
      for (int j = 0; j < lanes; ++j) {
        to[i].real[j] = from[j].real[i];
        to[i].imaginary[j] = from[j].imaginary[i];
      }
    }
  }

  int width_;
  int height_;
  Fourier across_;
  Fourier down_;
  std::vector<Cells> strips_;  ///< Each is `lanes` columns, from top to bottom.
  std::vector<Cells> kernel_;
  std::vector<Cells> rows_;
};

}  // namespace

std::vector<std::uint64_t> fastest_products(const Samples& scene, const Samples& pattern) {
  const int across = scene.width - pattern.width + 1;
  const int down = scene.height - pattern.height + 1;
  const Axis x(pattern.width, across);
  const Axis y(pattern.height, down);
  // Measured: a cell of the transforms takes as long as this many direct products.
  constexpr double products_per_cell = 300;
  if (1.0 * across * down * pattern.width * pattern.height <
      products_per_cell * (x.cells * y.cells + 2.0 * x.length * y.length)) {
    return correlation::window_products(scene, pattern);
  }

  std::vector<std::uint64_t> products(static_cast<std::size_t>(across) * down);
  std::vector<Rect> tiles = cut(across, down, x.tile, y.tile);
  tiles.resize(tiles.size() + tiles.size() % 2);
  Correlator correlator(x.length, y.length);
  const auto add_block = [&](const Rect& block, int shift) {
    correlator.load(Correlator::real, pattern.crop(block), shift, 0xFF);
    correlator.load(Correlator::imaginary, {});
    correlator.learn();
    for (std::size_t first = 0; first < tiles.size(); first += 2) {
      throw_if_cancelled();
      for (const auto part : {Correlator::real, Correlator::imaginary}) {
        const Rect& tile = tiles[first + part];
        correlator.load(
            part, scene.crop({tile.x + block.x, tile.y + block.y, tile.width + block.width - 1,
                              tile.height + block.height - 1}));
      }
      correlator.correlate();
      for (const auto part : {Correlator::real, Correlator::imaginary}) {
        correlator.add_to(part, products.data(), across, tiles[first + part], shift);
      }
    }
  };
  for (const Rect& block : cut(pattern.width, pattern.height, x.block, y.block)) {
    for (int shift = 0; shift < 8 * pattern.bytes; shift += 8) {
      run_vectorised([&] { add_block(block, shift); });
    }
  }
  return products;
}

}  // namespace cudavision::template_match
