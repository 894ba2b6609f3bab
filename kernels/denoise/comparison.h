// SPDX-License-Identifier: LGPL-2.1-or-later
// Moves another picture onto the target, and keeps their difference.
#pragma once

#include "kernels/denoise/motion_steps.h"

namespace cudavision::denoise {

/// What is known of the patch that has a cell at its top left.
struct alignas(16) PatchMatch {
  float target_error = 1;  ///< As in Picture::errors.
  float other_error = 1;
  float speed = 0;
  float energy = 0;  ///< The sum of the squared differences, in that cell alone.
};

struct Subsampling {
  int x = 1;
  int y = 1;
};

/// Its grids have a ring of cells round the picture, so cell (x, y) is at (x + 1, y + 1).
struct Comparison {
  FloatPlane differences[max_planes];  ///< The other picture less the target.
  Grid<PatchMatch> matches[max_planes];
  Subsampling subsampling[max_planes];
  int* changed_cells = nullptr;  ///< How many of the probed cells of the first plane have changed.
  int probe_mask = 0;            ///< A cell is probed if neither index has any of these bits.
  int probed_cells = 0;

  static Comparison take(Arena& arena, const Image& like) {
    Comparison made;
    for (int p = 0; p < Picture::plane_count(like); ++p) {
      const Channel& channel = like.channels[p];
      const Size size{channel.width, channel.height};
      made.differences[p] = FloatPlane::take(arena, size);
      made.matches[p] = arena.take_grid<PatchMatch>(grown(cells_in(size), 2));
      made.subsampling[p] = {channel.subsampling_x, channel.subsampling_y};
    }
    made.changed_cells = arena.take<int>(1);
    constexpr int most_probes = 4096;
    const Size cells = made.matches[0].size;
    for (int step = 1; made.probed_cells == 0 || made.probed_cells > most_probes; step *= 2) {
      made.probe_mask = step - 1;
      made.probed_cells = divide_up(cells.width, step) * divide_up(cells.height, step);
    }
    return made;
  }
};

// Six taps that interpolate much as Lanczos' do, but are polynomials, which round alike everywhere.
inline constexpr float even_1 = -0.52F;
inline constexpr float even_2 = 0.1F;
inline constexpr float odd_1 = -0.33F;
inline constexpr float odd_2 = 0.1F;

/// Vectors further apart than this, in pixels, belong to different things and are not blended.
inline constexpr float largest_blended_difference = 3.0F;
inline constexpr float changed_mean = 1.0F;  ///< In standard deviations of the noise.

struct CompareCells {
  Picture target;
  Picture other;
  Field field;
  const float* noise = nullptr;
  Comparison result;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int plane) const {
    return result.matches[plane].size;
  }

  CUDAVISION_HOST_DEVICE void operator()(int column, int row, int plane) const {
    const int x = cell_side * (column - 1);
    const int y = cell_side * (row - 1);
    const Vector vector = vector_of(column - 1, row - 1, result.subsampling[plane]);
    const Vector whole{floorf(vector.x), floorf(vector.y)};
    const int shift_x = static_cast<int>(whole.x);
    const int shift_y = static_cast<int>(whole.y);
    float along_x[taps];
    float along_y[taps];
    find_taps(vector.x - whole.x, along_x);
    find_taps(vector.y - whole.y, along_y);

    const int stride = other.planes[plane].stride;
    const float* const source =
        other.planes[plane].window(x + shift_x - 2, y + shift_y - 2, cell_side + taps - 1);
    Float4 rows[cell_side + taps - 1];
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < cell_side + taps - 1; ++j) {
      rows[j] = weighted(along_x, [&](int n) { return load(source + j * stride + n); });
    }
    Float4 differences[cell_side];
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < cell_side; ++j) {
      differences[j] = weighted(along_y, [&](int n) { return rows[j + n]; }) -
                       load_aligned(target.planes[plane].at(x, y + j));
    }
    PatchMatch match{target.error(plane, column, row),
                     other.error(plane, column + ((shift_x + 2) >> 2), row + ((shift_y + 2) >> 2)),
                     fabsf(vector.x) + fabsf(vector.y), 0};
    Float4 sum{};
    Float4 energy{};
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < cell_side; ++j) {
      store_aligned(result.differences[plane].at(x, y + j), differences[j]);
      sum = sum + differences[j];
      energy = energy + differences[j] * differences[j];
    }
    match.energy = sum_of(energy);
    result.matches[plane].at(column, row) = match;
    if (plane == 0 && ((column | row) & result.probe_mask) == 0 &&
        fabsf(sum_of(sum)) > changed_mean * (cell_side * cell_side) * *noise) {
      atomic_add(*result.changed_cells, 1);
    }
  }

 private:
  static constexpr int taps = 6;

  CUDAVISION_HOST_DEVICE static void find_taps(float part, float (&weights)[taps]) {
    const float even = part * (1 - part);
    const float odd = even * (1 - 2 * part);
    // These two make the taps add up to 1, and leave a ramp straight.
    const float even_0 = -even_1 - even_2;
    const float odd_0 = -3 * odd_1 - 5 * odd_2;
    weights[0] = even * even_2 + odd * odd_2;
    weights[1] = even * even_1 + odd * odd_1;
    weights[2] = even * even_0 + odd * odd_0 + (1 - part);
    weights[3] = even * even_0 - odd * odd_0 + part;
    weights[4] = even * even_1 - odd * odd_1;
    weights[5] = even * even_2 - odd * odd_2;
  }

  template <class Sample>
  CUDAVISION_HOST_DEVICE static Float4 weighted(const float (&weights)[taps],
                                                const Sample& sample) {
    Float4 sum = sample(0) * weights[0];
    CUDAVISION_DEVICE_UNROLL
    for (int n = 1; n < taps; ++n) {
      sum = sum + sample(n) * weights[n];
    }
    return sum;
  }

  /// Interpolated between the blocks' vectors, and in the plane's own samples.
  [[nodiscard]] CUDAVISION_HOST_DEVICE Vector vector_of(int x, int y, Subsampling sub) const {
    // A subsampled cell is as wide, or as high, as a block, and needs no interpolation.
    const int block_x = sub.x == 1 ? x >> 1 : x;
    const int block_y = sub.y == 1 ? y >> 1 : y;
    const int beside_x = (x & 1) * 2 - 1;
    const int beside_y = (y & 1) * 2 - 1;
    const Vector own = field.nearest(block_x, block_y);
    const Vector parts{sub.x == 1 ? 0.25F : 0, sub.y == 1 ? 0.25F : 0};
    Vector blended = own;
    CUDAVISION_DEVICE_UNROLL
    for (int n = 1; n < 4; ++n) {
      const Vector next = field.nearest(block_x + n % 2 * beside_x, block_y + n / 2 * beside_y);
      const Vector apart{next.x - own.x, next.y - own.y};
      const float distance = fabsf(apart.x) + fabsf(apart.y);
      const float weight =
          distance < largest_blended_difference
              ? (n % 2 == 1 ? parts.x : 1 - parts.x) * (n / 2 == 1 ? parts.y : 1 - parts.y)
              : 0;
      blended = {blended.x + weight * apart.x, blended.y + weight * apart.y};
    }
    return {blended.x * (sub.x == 1 ? 1 : 0.5F), blended.y * (sub.y == 1 ? 1 : 0.5F)};
  }
};

}  // namespace cudavision::denoise
