// SPDX-License-Identifier: LGPL-2.1-or-later
// From the sums down columns to samples in memory: sharpening, rounding, and the slots to copy.
#pragma once

#include "kernels/gaussian/products.cuh"

namespace cudavision::gaussian {

struct Sharpening {
  bool is_on = false;
  float amount = 0;
  Plane detail;  ///< As in Pass. Only Precision::split writes it.
};

/// A lane's columns of the input and the output, as its warp moves down 16 rows at a time. Of those
/// it has two, eight apart.
struct LaneColumns {
  static constexpr int step = 8;

  __device__ LaneColumns(const SampleRows& rows, int x, int top, int bytes)
      : y(top + threadIdx.x % warp_size / 4),
        rows_left(divide_up(rows.height() - y, step)),
        input(rows.input, x, y, bytes),
        output(rows.output, x, y, bytes) {}

  __device__ void move_down() {
    y += chunk_side;
    rows_left -= chunk_side / step;
    input.move_down(chunk_side);
    output.move_down(chunk_side);
  }

  int y;
  int rows_left;
  imgproc::Column input;
  imgproc::Column output;
};

template <Precision P>
class Writer;

template <>
class Writer<Precision::half> {
 public:
  /// From 1024 on, half precision rounds to whole numbers, and has them in its lowest bits.
  static constexpr float start_of_sums = 1024 + 128;

  __device__ Writer(const SampleRows& rows, const FourSamples& format, const Sharpening& sharpening,
                    int strip, int top)
      : format_(format),
        sharpening_(sharpening),
        needs_input_(sharpening.is_on || format.copies()),
        columns_(rows,
                 strip * strip_samples<Precision::half> + threadIdx.x % 2 * chunk_side +
                     threadIdx.x % 4 / 2 * 8,
                 top, 8) {}

  /// The whole warp writes its next 16 rows.
  __device__ void write(const Sums& sums) {
    uint2 stored[2];
    uint2 own[2];
    if (needs_input_) {
      columns_.input.load<LaneColumns::step>(columns_.rows_left, own);
    }
    const auto fill = [&](const auto& row) {
      stored[0] = row(0);
      stored[1] = row(1);
    };
    if (!needs_input_) {
      fill([&](int i) { return exchanged(blurred(sums, i)); });
    } else if (!sharpening_.is_on) {
      fill([&](int i) { return format_.with_copied(exchanged(blurred(sums, i)), own[i]); });
    } else {
      fill([&](int i) {
        return format_.with_copied(exchanged(sharpened(sums, i, exchanged(own[i]))), own[i]);
      });
    }
    columns_.output.store<LaneColumns::step>(columns_.rows_left, stored);
    columns_.move_down();
  }

 private:
  /// Between four samples of each group and eight of one, so that a warp's stores fill sectors.
  __device__ static uint2 exchanged(uint2 words) {
    const bool is_odd = threadIdx.x % 2 == 1;
    const unsigned other = __shfl_xor_sync(whole_warp, is_odd ? words.x : words.y, 1);
    return is_odd ? uint2{other, words.y} : uint2{words.x, other};
  }

  /// `pair(group, half)` gives two samples, plus 1024, in half precision.
  __device__ static uint2 packed(const auto& pair) {
    return {__byte_perm(pair(0, 0), pair(0, 1), 0x6420),
            __byte_perm(pair(1, 0), pair(1, 1), 0x6420)};
  }

  __device__ static uint2 blurred(const Sums& sums, int i) {
    return packed([&](int group, int half) {
      const float* const values = sums.values[group][half] + 2 * i;
      return bits_of(__floats2half2_rn(values[0], values[1]));
    });
  }

  [[nodiscard]] __device__ uint2 sharpened(const Sums& sums, int i, uint2 own) const {
    return packed([&](int group, int half) {
      const auto value = [&](int x) {
        const unsigned bits =
            __byte_perm(group == 0 ? own.x : own.y, __float_as_uint(FourSamples::whole_numbers),
                        0x7650 + 2 * half + x);
        const float sample = __uint_as_float(bits) - (FourSamples::whole_numbers - 1024);
        return fmaf(sharpening_.amount, sample - sums.values[group][half][2 * i + x], sample);
      };
      // They are positive, and so compare as their bits do.
      const unsigned bits = bits_of(__floats2half2_rn(value(0), value(1)));
      return __vminu2(__vmaxu2(bits, 0x64006400), 0x64FF64FF);
    });
  }

  const FourSamples& format_;
  const Sharpening& sharpening_;
  bool needs_input_;
  LaneColumns columns_;
};

template <>
class Writer<Precision::split> {
 public:
  static constexpr float start_of_sums = 0;

  __device__ Writer(const SampleRows& rows, const FourSamples& format, const Sharpening& sharpening,
                    int strip, int top)
      : format_(format),
        sharpening_(sharpening),
        needs_input_(sharpening.is_on || format.copies()),
        quad_(strip * strip_samples<Precision::split> / 4 + threadIdx.x % 4),
        columns_(rows, 4 * quad_ * format.bytes(), top, 4 * format.bytes()) {}

  __device__ void write(const Sums& sums) {
    float values[2][4];
#pragma unroll
    for (int n = 0; n < 8; ++n) {
      const int i = n / 4;
      const int x = n % 4;
      const auto sum = [&](int part) { return sums.values[part][x / 2][2 * i + x % 2]; };
      values[i][x] = fmaf(sum(0) + sum(1), 256 / split_scale, 128 * 256);
    }
    if (needs_input_) {
      write_with_input(values);
    } else {
      // A mean needs no clamping.
      const uint2 stored[] = {format_.stored(values[0]), format_.stored(values[1])};
      format_.store<LaneColumns::step>(columns_.output, columns_.rows_left, stored);
    }
    columns_.move_down();
  }

 private:
  __device__ void write_with_input(float (&values)[2][4]) const {
    const Plane& detail = sharpening_.detail;
    uint2 stored[2];
    format_.load<LaneColumns::step>(columns_.input, columns_.rows_left, stored);
#pragma unroll
    for (int i = 0; i < 2; ++i) {
      float own[4];
      format_.to_floats(stored[i], own);
      const auto added = [&](int x) { return sharpening_.amount * (own[x] - values[i][x]); };
      if (detail.data == nullptr) {
#pragma unroll
        for (int x = 0; x < 4; ++x) {
          values[i][x] = sharpening_.is_on ? format_.clamped(own[x] + added(x)) : values[i][x];
        }
        stored[i] = format_.with_copied(format_.stored(values[i]), stored[i]);
      } else if (i < columns_.rows_left && quad_ < detail.row_bytes / int{sizeof(float4)}) {
        const float scale = format_.per_level();
        reinterpret_cast<float4*>(detail.row(columns_.y + i * LaneColumns::step))[quad_] = {
            added(0) * scale, added(1) * scale, added(2) * scale, added(3) * scale};
      }
    }
    if (detail.data == nullptr) {
      format_.store<LaneColumns::step>(columns_.output, columns_.rows_left, stored);
    }
  }

  const FourSamples& format_;
  const Sharpening& sharpening_;
  bool needs_input_;
  int quad_;  ///< Which four samples of a row are the lane's.
  LaneColumns columns_;
};

}  // namespace cudavision::gaussian
