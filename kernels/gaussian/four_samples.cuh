// SPDX-License-Identifier: LGPL-2.1-or-later
// Four neighbouring samples of any format, to and from one scale: that of 16 bits.
#pragma once

#include "kernels/imgproc/sample_rows.cuh"

namespace cudavision::gaussian {

/// "Stored" samples are four or eight bytes as they lie in memory. "Wide" ones are the halves of
/// two words, in which a byte is the upper one.
class FourSamples {
 public:
  FourSamples() = default;

  explicit FourSamples(const imgproc::SampleRows& rows)
      : bytes_(rows.sample.bytes),
        shift_(bytes_ == 1 ? 8 : rows.sample.shift),
        value_bits_((rows.sample.max_value() << shift_) * 0x10001),
        widen_(bytes_ == 1           ? uint2{0x1100, 0x3322}
               : rows.sample.swapped ? uint2{0x2301, 0x6745}
                                     : uint2{0x3210, 0x7654}),
        narrow_(bytes_ == 1 ? uint2{0x7531, 0} : widen_),
        copied_bits_{rows.copied_bits[0], rows.copied_bits[1]},
        level_(static_cast<float>(1 << shift_)),
        per_level_(1 / level_),
        largest_(static_cast<float>(rows.sample.max_value() << shift_)) {}

  [[nodiscard]] __device__ int bytes() const { return bytes_; }
  /// One stored value, on the wide scale.
  [[nodiscard]] __device__ float level() const { return level_; }
  [[nodiscard]] __device__ float per_level() const { return per_level_; }
  [[nodiscard]] __device__ bool copies() const { return (copied_bits_.x | copied_bits_.y) != 0; }

  /// `at` is aligned.
  [[nodiscard]] __device__ uint2 read(const std::uint8_t* at) const {
    return bytes_ == 1 ? uint2{*reinterpret_cast<const unsigned*>(at), 0}
                       : *reinterpret_cast<const uint2*>(at);
  }

  /// As imgproc::Column's.
  template <int Step, int Count>
  __device__ void load(const imgproc::Column& column, int count, uint2 (&stored)[Count]) const {
    if (bytes_ == 2) {
      column.load<Step>(count, stored);
      return;
    }
    unsigned words[Count];
    column.load<Step>(count, words);
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      stored[i] = {words[i], 0};
    }
  }

  template <int Step, int Count>
  __device__ void store(const imgproc::Column& column, int count,
                        const uint2 (&stored)[Count]) const {
    if (bytes_ == 2) {
      column.store<Step>(count, stored);
      return;
    }
    unsigned words[Count];
#pragma unroll
    for (int i = 0; i < Count; ++i) {
      words[i] = stored[i].x;
    }
    column.store<Step>(count, words);
  }

  [[nodiscard]] __device__ uint2 widened(uint2 stored) const {
    return {__byte_perm(stored.x, stored.y, widen_.x) & value_bits_,
            __byte_perm(stored.x, stored.y, widen_.y) & value_bits_};
  }

  /// On the wide scale. A conversion instruction would take four times as long.
  __device__ void to_floats(uint2 stored, float (&values)[4]) const {
    const uint2 wide = widened(stored);
#pragma unroll
    for (int i = 0; i < 4; ++i) {
      const unsigned bits = __byte_perm(i < 2 ? wide.x : wide.y, __float_as_uint(whole_numbers),
                                        i % 2 == 0 ? 0x7610 : 0x7632);
      values[i] = __uint_as_float(bits) - whole_numbers;
    }
  }

  [[nodiscard]] __device__ float clamped(float value) const {
    return fminf(fmaxf(value, 0), largest_);
  }

  /// Rounds values on the wide scale. None is as much as half a level out of range.
  [[nodiscard]] __device__ uint2 stored(const float (&values)[4]) const {
    const auto rounded = [&](int i) {
      return __float_as_uint(fmaf(values[i], per_level_, 1.5F * whole_numbers));
    };
    const unsigned first = __byte_perm(rounded(0), rounded(1), 0x5410) << shift_;
    const unsigned second = __byte_perm(rounded(2), rounded(3), 0x5410) << shift_;
    return {__byte_perm(first, second, narrow_.x), __byte_perm(first, second, narrow_.y)};
  }

  /// `filtered`, but `own` in the slots that are copied. Both are stored, up to eight bytes.
  [[nodiscard]] __device__ uint2 with_copied(uint2 filtered, uint2 own) const {
    return {(filtered.x & ~copied_bits_.x) | (own.x & copied_bits_.x),
            (filtered.y & ~copied_bits_.y) | (own.y & copied_bits_.y)};
  }

  /// Added to a float, it leaves that rounded in its lowest bits.
  static constexpr float whole_numbers = 1 << 23;

 private:
  int bytes_ = 1;
  int shift_ = 0;
  unsigned value_bits_ = 0;
  uint2 widen_{};  ///< Selectors for __byte_perm().
  uint2 narrow_{};
  uint2 copied_bits_{};
  float level_ = 1;
  float per_level_ = 1;
  float largest_ = 0;
};

}  // namespace cudavision::gaussian
