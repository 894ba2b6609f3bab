// SPDX-License-Identifier: LGPL-2.1-or-later
// The tensor cores' product of a 16x32 and a 32x8 matrix of bytes, added to 32-bit sums.
//
// Lane 4 g + t of the warp holds words of four neighbours along the inner dimension:
//   left[0], left[1]  rows g and g + 8, from 4 t;     right.x  column g, from 4 t;
//   left[2], left[3]  the same rows, from 16 + 4 t;   right.y  column g, from 16 + 4 t;
//   sums[2 i + j]     row g + 8 i, column 2 t + j.
#pragma once

#include <cstdint>
#include <type_traits>

namespace cudavision::correlation {

/// Loads `right` from shared memory. Lane c gives the first 16 bytes of column c, and lane 8 + c
/// its last 16. Both are aligned.
__device__ inline uint2 load_right(const unsigned* half_column) {
  uint2 right;
  asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
               : "=r"(right.x), "=r"(right.y)
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(half_column)))
               : "memory");
  return right;
}

/// `Left` is std::uint8_t or std::int8_t. The bytes on the right are unsigned.
template <class Left>
__device__ void multiply_add(const unsigned (&left)[4], uint2 right, int (&sums)[4]) {
#if __CUDA_ARCH__ >= 800
#define CUDAVISION_MMA(type)                                                           \
  asm volatile("mma.sync.aligned.m16n8k32.row.col.s32." type                           \
               ".u8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"         \
               : "+r"(sums[0]), "+r"(sums[1]), "+r"(sums[2]), "+r"(sums[3])            \
               : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right.x), \
                 "r"(right.y))
#else
#define CUDAVISION_MMA(type)                                        \
  for (int i = 0; i < 4; ++i) {                                     \
    asm volatile("mma.sync.aligned.m8n8k16.row.col.s32." type       \
                 ".u8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};"            \
                 : "+r"(sums[i % 2 * 2]), "+r"(sums[i % 2 * 2 + 1]) \
                 : "r"(left[i]), "r"(i < 2 ? right.x : right.y));   \
  }
#endif
  if constexpr (std::is_signed_v<Left>) {
    CUDAVISION_MMA("s8");
  } else {
    CUDAVISION_MMA("u8");
  }
#undef CUDAVISION_MMA
}

}  // namespace cudavision::correlation
