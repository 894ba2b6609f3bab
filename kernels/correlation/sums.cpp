// SPDX-License-Identifier: LGPL-2.1-or-later
// Window moments by running sums, and products by vectorised dot products.
#include "kernels/correlation/sums.h"

#include <algorithm>

#include "kernels/core/vectorised.h"

namespace cudavision::correlation {
namespace {

constexpr int positions_at_once = 4;
constexpr int vector_length = 16;
constexpr int word_bias = 1 << 15;

/// Rows of `width` samples from column `x`, one after another. Words lose `word_bias`, to fit.
void pack_columns(const Samples& scene, int x, int width, std::int16_t* packed) {
  for (int y = 0; y < scene.height; ++y, packed += width) {
    if (scene.bytes == 1) {
      std::copy_n(scene.row(y) + x, width, packed);
    } else {
      const auto* words = reinterpret_cast<const std::uint16_t*>(scene.row(y)) + x;
      std::transform(words, words + width, packed, [](int word) { return word - word_bias; });
    }
  }
}

/// Adds the products of `digits` with each of the runs that start `step` apart in `packed`.
#ifdef __SANITIZE_ADDRESS__
// Checks of each product would be most of the sanitized tests' time. It reads only local copies.
[[gnu::no_sanitize("address", "undefined")]]
#endif
void add_products(const std::int16_t* packed, std::ptrdiff_t step, const std::int16_t* digits,
                  int length, int weight, std::int64_t (&totals)[positions_at_once]) {
  int sums[positions_at_once] = {};
  for (int i = 0; i < length; ++i) {
    for (int n = 0; n < positions_at_once; ++n) {
      sums[n] += packed[n * step + i] * digits[i];
    }
  }
  for (int n = 0; n < positions_at_once; ++n) {
    totals[n] += std::int64_t{sums[n]} * weight;
  }
}

}  // namespace

Moments moments_of(const Samples& samples) {
  Moments moments;
  for (int y = 0; y < samples.height; ++y) {
    for (int x = 0; x < samples.width; ++x) {
      const std::uint64_t value = samples.at(x, y);
      moments.sum += value;
      moments.squares += value * value;
    }
  }
  return moments;
}

std::vector<Moments> window_moments(const Samples& scene, int width, int height) {
  const std::size_t across = scene.width - width + 1;
  std::vector<Moments> windows(across * (scene.height - height + 1));
  std::vector<Moments> columns(scene.width);
  const auto add_row = [&](int y, std::uint64_t sign) {
    for (int x = 0; x < scene.width; ++x) {
      const std::uint64_t value = scene.at(x, y);
      columns[x].sum += sign * value;
      columns[x].squares += sign * value * value;
    }
  };
  for (int y = 0; y < height - 1; ++y) {
    add_row(y, 1);
  }
  for (int y = 0; y + height <= scene.height; ++y) {
    add_row(y + height - 1, 1);
    Moments running;
    for (int x = 0; x < scene.width; ++x) {
      running.sum += columns[x].sum;
      running.squares += columns[x].squares;
      if (const int left = x + 1 - width; left >= 0) {
        windows[y * across + left] = running;
        running.sum -= columns[left].sum;
        running.squares -= columns[left].squares;
      }
    }
    add_row(y, -1);
  }
  return windows;
}

// With the columns under the pattern packed, each window is one run of memory, and its sum one long
// dot product of 16-bit numbers. The pattern is taken a byte at a time, so that 32 bits hold the
// sum over a stretch.
std::vector<std::uint64_t> window_products(const Samples& scene, const Samples& pattern) {
  const int across = scene.width - pattern.width + 1;
  const int down = scene.height - pattern.height + 1;
  const int length = round_up(pattern.width * pattern.height, vector_length);
  const int stretch = scene.bytes == 1 ? 1 << 15 : 1 << 8;
  const std::ptrdiff_t step = pattern.width;

  std::vector<std::int16_t> digits(static_cast<std::size_t>(length) * pattern.bytes);
  for (int byte = 0; byte < pattern.bytes; ++byte) {
    for (int y = 0; y < pattern.height; ++y) {
      for (int x = 0; x < pattern.width; ++x) {
        digits[byte * length + y * step + x] = pattern.at(x, y) >> 8 * byte & 0xFF;
      }
    }
  }
  const std::uint64_t bias = scene.bytes == 1 ? 0 : word_bias * moments_of(pattern).sum;

  std::vector<std::uint64_t> products(static_cast<std::size_t>(across) * down);
  std::vector<std::int16_t> packed((scene.height + positions_at_once) * step + vector_length);
  run_vectorised([&] {
    for (int x = 0; x < across; ++x) {
      pack_columns(scene, x, pattern.width, packed.data());
      for (int y = 0; y < down; y += positions_at_once) {
        std::int64_t totals[positions_at_once] = {};
        for (int byte = 0; byte < pattern.bytes; ++byte) {
          for (int start = 0; start < length; start += stretch) {
            add_products(&packed[y * step + start], step, &digits[byte * length + start],
                         std::min(stretch, length - start), 1 << 8 * byte, totals);
          }
        }
        for (int n = 0; n < std::min(positions_at_once, down - y); ++n) {
          products[static_cast<std::size_t>(y + n) * across + x] = totals[n] + bias;
        }
      }
    }
  });
  return products;
}

}  // namespace cudavision::correlation
