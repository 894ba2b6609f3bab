// SPDX-License-Identifier: LGPL-2.1-or-later
// Marks for code that both the host compiler and nvcc compile.
#pragma once

#ifdef __CUDACC__
#define CUDAVISION_HOST_DEVICE __host__ __device__
#else
#define CUDAVISION_HOST_DEVICE
#endif

// Unrolls the loop that follows.
#ifdef __CUDA_ARCH__
#define CUDAVISION_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__)
#define CUDAVISION_UNROLL
#else
#define CUDAVISION_UNROLL _Pragma("GCC unroll 64")
#endif

// The same on a GPU alone, where an array stays in registers only if its indices are constants.
#ifdef __CUDA_ARCH__
#define CUDAVISION_DEVICE_UNROLL _Pragma("unroll")
#else
#define CUDAVISION_DEVICE_UNROLL
#endif

// No iteration of the loop that follows touches what another writes, so a CPU may use vectors.
#if defined(__CUDACC__) || defined(__clang__)
#define CUDAVISION_INDEPENDENT_ITERATIONS
#else
#define CUDAVISION_INDEPENDENT_ITERATIONS _Pragma("GCC ivdep")
#endif

// For a large function that one kernel calls in several places.
#ifdef __CUDACC__
#define CUDAVISION_NO_INLINE __noinline__
#else
#define CUDAVISION_NO_INLINE
#endif
