// SPDX-License-Identifier: LGPL-2.1-or-later
// The steps of motion.h. On every level of the pyramid a vector stands for one cell.
#pragma once

#include "kernels/denoise/picture.h"

namespace cudavision::denoise {

struct alignas(8) Vector {
  float x = 0;
  float y = 0;
};

/// Where each part of the target lies in the other picture, less where it lies in the target.
using Field = Grid<Vector>;

/// One level of two pyramids.
struct PlanePair {
  FloatPlane target;
  FloatPlane other;
  const float* full_noise = nullptr;  ///< The standard deviation at full size.
  float scale = 1;                    ///< Of this level.

  [[nodiscard]] CUDAVISION_HOST_DEVICE float noise() const { return *full_noise * scale; }
};

// What a vector must gain in mean absolute difference, in standard deviations of the noise.
inline constexpr float cost_of_moving = 0.1F;
inline constexpr float cost_of_step = 0.06F;

/// Vectors found earlier, at full size, and what they would be if the motion had gone on.
struct Prediction {
  Field field;  ///< Empty if there is none.
  float factor = 0;
};

/// Takes the best of standing still, four coarser vectors and the predicted one, and then a step of
/// one sample.
struct SearchVectors {
  PlanePair planes;
  int level = 0;
  Prediction prediction;
  Field coarser;  ///< Empty at the top.
  Field field;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int /*layer*/) const { return field.size; }

  CUDAVISION_HOST_DEVICE void operator()(int x, int y, int /*layer*/) const {
    const int left = cell_side * x - cell_side / 2;
    const int top = cell_side * y - cell_side / 2;
    Block block;
    const float* const own = planes.target.at(left, top);
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < patch_side; ++j) {
      block[j][0] = load(own + j * planes.target.stride);
      block[j][1] = load(own + j * planes.target.stride + 4);
    }
    const float unit = planes.noise() * (patch_side * patch_side);
    const Shift start = coarser.items != nullptr ? inherit(block, x, y, left, top, unit) : Shift{};

    const float* const around =
        planes.other.window(left + start.x - 1, top + start.y - 1, patch_side + 2);
    Float4 costs[3][3] = {};
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < patch_side + 2; ++j) {
      CUDAVISION_DEVICE_UNROLL
      for (int n = 0; n < 9; ++n) {
        if (const int row = j - n / 3; row >= 0 && row < patch_side) {
          Float4& cost = costs[n / 3][n % 3];
          cost = cost + row_cost(block[row], around + j * planes.other.stride + n % 3);
        }
      }
    }
    int best = 4;
    float least = sum_of(costs[1][1]) - cost_of_step * unit;
    CUDAVISION_DEVICE_UNROLL
    for (int n = 0; n < 9; ++n) {
      if (const float cost = sum_of(costs[n / 3][n % 3]); cost < least) {
        least = cost;
        best = n;
      }
    }
    const Shift found{start.x + best % 3 - 1, start.y + best / 3 - 1};
    field.at(x, y) = {static_cast<float>(found.x), static_cast<float>(found.y)};
  }

 private:
  using Block = Float4[patch_side][2];

  struct Shift {
    int x = 0;
    int y = 0;

    CUDAVISION_HOST_DEVICE bool operator==(const Shift& other) const {
      return x == other.x && y == other.y;
    }
  };

  CUDAVISION_HOST_DEVICE static Float4 row_cost(const Float4 (&own)[2], const float* other) {
    return magnitude(own[0] - load(other)) + magnitude(own[1] - load(other + 4));
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Shift predicted(int x, int y) const {
    if (prediction.field.items == nullptr) {
      return {};
    }
    const Vector vector =
        prediction.field.nearest((2 * x + 1) << level >> 2, (2 * y + 1) << level >> 2);
    // No vector is followed beyond the picture, so none can grow for ever.
    const auto scaled = [&](float part, int side) {
      return clamp_to(static_cast<int>(floorf(part * prediction.factor * planes.scale + 0.5F)),
                      -side, side);
    };
    return {scaled(vector.x, planes.other.size.width), scaled(vector.y, planes.other.size.height)};
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE Shift inherit(const Block& block, int x, int y, int left,
                                                     int top, float unit) const {
    const auto parent = [&](int n) {
      const Vector vector =
          coarser.nearest(x / 2 + (n % 2) * (x % 2 * 2 - 1), y / 2 + (n / 2) * (y % 2 * 2 - 1));
      return Shift{2 * static_cast<int>(vector.x), 2 * static_cast<int>(vector.y)};
    };
    const Shift first = parent(0);
    const Shift expected = predicted(x, y);
    Shift best;
    float least = INFINITY;
    for (int n = -1; n < 5; ++n) {
      const Shift shift = n < 0 ? Shift{} : n == 0 ? first : n < 4 ? parent(n) : expected;
      if (n >= 0 && (shift == Shift{} || (n > 0 && shift == first))) {
        continue;
      }
      const float* const other = planes.other.window(left + shift.x, top + shift.y, patch_side);
      Float4 costs{};
      CUDAVISION_DEVICE_UNROLL
      for (int j = 0; j < patch_side; ++j) {
        costs = costs + row_cost(block[j], other + j * planes.other.stride);
      }
      const float penalty = n < 0 ? 0 : cost_of_moving;
      if (const float cost = sum_of(costs) + penalty * unit; cost < least) {
        least = cost;
        best = shift;
      }
    }
    return best;
  }
};

/// The median of three by three vectors, in x and in y.
struct MedianVectors {
  Field from;
  Field to;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int /*layer*/) const { return to.size; }

  CUDAVISION_HOST_DEVICE void operator()(int x, int y, int /*layer*/) const {
    float along_x[3][3];
    float along_y[3][3];
    CUDAVISION_DEVICE_UNROLL
    for (int n = 0; n < 9; ++n) {
      const Vector vector = from.nearest(x + n % 3 - 1, y + n / 3 - 1);
      along_x[n / 3][n % 3] = vector.x;
      along_y[n / 3][n % 3] = vector.y;
    }
    to.at(x, y) = {median(along_x), median(along_y)};
  }

 private:
  CUDAVISION_HOST_DEVICE static float median(float a, float b, float c) {
    return max_of(min_of(a, b), min_of(max_of(a, b), c));
  }

  CUDAVISION_HOST_DEVICE static float median(const float (&rows)[3][3]) {
    float low = -INFINITY;
    float high = INFINITY;
    float middles[3];
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < 3; ++j) {
      low = max_of(low, min_of(min_of(rows[j][0], rows[j][1]), rows[j][2]));
      high = min_of(high, max_of(max_of(rows[j][0], rows[j][1]), rows[j][2]));
      middles[j] = median(rows[j][0], rows[j][1], rows[j][2]);
    }
    return median(low, median(middles[0], middles[1], middles[2]), high);
  }
};

/// Lucas and Kanade's normal equations for a block's whole vector, in units of its noise.
struct alignas(16) Equations {
  float xx = 0;
  float xy = 0;
  float yy = 0;
  float right_x = 0;
  float right_y = 0;
  float unused = 0;
  Vector start;  ///< Where they were linearised.
};

/// How much a block's own mismatch counts as noise, so that a block which fits nowhere has no say.
inline constexpr float mismatch_as_noise = 0.5F;

template <int Side>
struct LineariseBlocks {
  PlanePair planes;
  Field field;
  Grid<Equations> equations;

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int /*layer*/) const { return field.size; }

  CUDAVISION_HOST_DEVICE void operator()(int x, int y, int /*layer*/) const {
    const Vector start = field.at(x, y);
    const Vector whole{floorf(start.x), floorf(start.y)};
    const Vector part{start.x - whole.x, start.y - whole.y};
    const float* const own = planes.target.at(Side * x, Side * y - 1);
    const float* const other =
        planes.other.window(Side * x + static_cast<int>(whole.x) - 1,
                            Side * y + static_cast<int>(whole.y) - 1, Side + 3) +
        1;
    const int stride = planes.target.stride;
    const auto between_columns = [&](int i, int j) {
      const Float4 left = load(other + j * stride + i);
      return left + (load(other + j * stride + i + 1) - left) * part.x;
    };
    const auto moved = [&](int i, int j) {
      const Float4 upper = between_columns(i, j);
      return upper + (between_columns(i, j + 1) - upper) * part.y;
    };
    // On a GPU, single floats at this stride would each cost as much as four.
    float samples[Side + 2][Side + 2];
    CUDAVISION_DEVICE_UNROLL
    for (int j = 0; j < Side + 2; ++j) {
      samples[j][0] = own[j * stride - 1];
      samples[j][Side + 1] = own[j * stride + Side];
      CUDAVISION_DEVICE_UNROLL
      for (int i = 0; i < Side; i += 4) {
        const Float4 four = load_aligned(own + j * stride + i);
        memcpy(&samples[j][i + 1], &four, sizeof four);
      }
    }
    const auto unmoved = [&](int i, int j) { return load(&samples[j][i + 1]); };
    const auto both = [&](int i, int j) { return unmoved(i, j) + moved(i, j); };

    Float4 xx{};
    Float4 xy{};
    Float4 yy{};
    Float4 xt{};
    Float4 yt{};
    Float4 tt{};
    CUDAVISION_DEVICE_UNROLL
    for (int j = 1; j <= Side; ++j) {
      CUDAVISION_DEVICE_UNROLL
      for (int i = 0; i < Side; i += 4) {
        // Four times the gradient of the mean of both pictures.
        const Float4 along_x = both(i + 1, j) - both(i - 1, j);
        const Float4 along_y = both(i, j + 1) - both(i, j - 1);
        const Float4 change = unmoved(i, j) - moved(i, j);
        xx = xx + along_x * along_x;
        xy = xy + along_x * along_y;
        yy = yy + along_y * along_y;
        xt = xt + along_x * change;
        yt = yt + along_y * change;
        tt = tt + change * change;
      }
    }
    const float noise = planes.noise();
    const float weight =
        1 / (16 * (noise * noise + mismatch_as_noise / (Side * Side) * sum_of(tt)));
    Equations made{sum_of(xx) * weight, sum_of(xy) * weight, sum_of(yy) * weight, 0, 0, 0, start};
    made.right_x = 4 * weight * sum_of(xt) + made.xx * start.x + made.xy * start.y;
    made.right_y = 4 * weight * sum_of(yt) + made.xy * start.x + made.yy * start.y;
    equations.at(x, y) = made;
  }
};

inline constexpr float damping = 4.0F;
inline constexpr float neighbour_weight = 0.5F;
inline constexpr float distrust_of_other_motion = 0.1F;  ///< For each square sample of difference.
/// The chi-square below which a vector cannot be told from standing still.
inline constexpr float least_significance = 32.0F;

/// Solves each block's equations together with those of its neighbours that move alike.
struct SolveVectors {
  Grid<Equations> equations;
  Field field;
  bool is_last = false;  ///< If not, the vectors are doubled for the next level.

  [[nodiscard]] CUDAVISION_HOST_DEVICE Size size(int /*layer*/) const { return field.size; }

  CUDAVISION_HOST_DEVICE void operator()(int x, int y, int /*layer*/) const {
    const Vector start = equations.at(x, y).start;
    Equations sum{damping, 0, damping, damping * start.x, damping * start.y, 0, start};
    CUDAVISION_DEVICE_UNROLL
    for (int n = 0; n < 9; ++n) {
      const Equations one = equations.nearest(x + n % 3 - 1, y + n / 3 - 1);
      const Vector apart{one.start.x - start.x, one.start.y - start.y};
      const float weight = (n % 3 == 1 ? 1 : neighbour_weight) *
                           (n / 3 == 1 ? 1 : neighbour_weight) /
                           (1 + distrust_of_other_motion * (apart.x * apart.x + apart.y * apart.y));
      sum.xx += weight * one.xx;
      sum.xy += weight * one.xy;
      sum.yy += weight * one.yy;
      sum.right_x += weight * one.right_x;
      sum.right_y += weight * one.right_y;
    }
    // Along a straight edge of a clean picture, the damping alone would be lost in rounding.
    const float more = 1e-4F * (sum.xx + sum.yy);
    const float xx = sum.xx + more;
    const float yy = sum.yy + more;
    const float right_x = sum.right_x + more * start.x;
    const float right_y = sum.right_y + more * start.y;
    const float inverse = 1 / (xx * yy - sum.xy * sum.xy);
    const Vector found{
        clamp_to((yy * right_x - sum.xy * right_y) * inverse, start.x - 1, start.x + 1),
        clamp_to((xx * right_y - sum.xy * right_x) * inverse, start.y - 1, start.y + 1)};
    const float significance =
        found.x * (found.x * xx + 2 * found.y * sum.xy) + found.y * found.y * yy;
    const float factor = !is_last ? 2 : significance < least_significance ? 0 : 1;
    field.at(x, y) = {factor * found.x, factor * found.y};
  }
};

}  // namespace cudavision::denoise
