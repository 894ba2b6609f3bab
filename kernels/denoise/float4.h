// SPDX-License-Identifier: LGPL-2.1-or-later
// Four floats that are worked on together: a vector on a CPU, and four registers on a GPU. Both
// round alike, and add the four in one order.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#include "kernels/core/host_device.h"

namespace cudavision::denoise {

#ifdef __CUDACC__

struct alignas(16) Float4 {
  float lanes[4];

  CUDAVISION_HOST_DEVICE float operator[](int lane) const { return lanes[lane]; }
};

CUDAVISION_HOST_DEVICE inline Float4 operator+(const Float4& a, const Float4& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3]};
}

CUDAVISION_HOST_DEVICE inline Float4 operator-(const Float4& a, const Float4& b) {
  return {a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]};
}

CUDAVISION_HOST_DEVICE inline Float4 operator*(const Float4& a, const Float4& b) {
  return {a[0] * b[0], a[1] * b[1], a[2] * b[2], a[3] * b[3]};
}

CUDAVISION_HOST_DEVICE inline Float4 operator*(const Float4& a, float b) {
  return a * Float4{b, b, b, b};
}

CUDAVISION_HOST_DEVICE inline Float4 magnitude(const Float4& a) {
  return {fabsf(a[0]), fabsf(a[1]), fabsf(a[2]), fabsf(a[3])};
}

CUDAVISION_HOST_DEVICE inline Float4 load(const float* at) { return {at[0], at[1], at[2], at[3]}; }

CUDAVISION_HOST_DEVICE inline Float4 load_aligned(const float* at) {
  const float4 four = *reinterpret_cast<const float4*>(at);
  return {four.x, four.y, four.z, four.w};
}

CUDAVISION_HOST_DEVICE inline void store_aligned(float* at, const Float4& value) {
  *reinterpret_cast<Float4*>(at) = value;
}

#else

using Float4 [[gnu::vector_size(16)]] = float;
using Int4 [[gnu::vector_size(16)]] = std::int32_t;

inline Float4 magnitude(Float4 a) {
  return reinterpret_cast<Float4>(reinterpret_cast<Int4>(a) & INT32_MAX);
}

inline Float4 load(const float* at) {
  using Unaligned [[gnu::vector_size(16), gnu::aligned(4)]] = float;
  return *reinterpret_cast<const Unaligned*>(at);
}

inline Float4 load_aligned(const float* at) { return *reinterpret_cast<const Float4*>(at); }

inline void store_aligned(float* at, Float4 value) { *reinterpret_cast<Float4*>(at) = value; }

#endif

CUDAVISION_HOST_DEVICE inline float sum_of(const Float4& a) {
  return (a[0] + a[1]) + (a[2] + a[3]);
}

template <class To, class From>
CUDAVISION_HOST_DEVICE To with_bits_of(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace cudavision::denoise
