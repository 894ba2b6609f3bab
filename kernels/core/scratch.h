// SPDX-License-Identifier: LGPL-2.1-or-later
// Buffers in host, device or pinned memory that are allocated once and then reused.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "kernels/core/executor.h"
#ifdef CUDAVISION_HAVE_CUDA
#include "kernels/core/cuda.h"
#endif

namespace cudavision {

/// Working memory that an algorithm keeps between frames. It only grows, and its contents are
/// undefined when it has grown. Once used on a GPU, it must be destroyed with that context current.
class Scratch {
 public:
  template <class T>
  T* reserve(const Cpu& /*cpu*/, std::size_t count) {
    if (count * sizeof(T) > host_.size()) {
      host_ = std::vector<std::uint8_t>(count * sizeof(T));
    }
    return reinterpret_cast<T*>(host_.data());
  }

#ifdef CUDAVISION_HAVE_CUDA
  template <class T>
  T* reserve(const Gpu& /*gpu*/, std::size_t count) {
    return reinterpret_cast<T*>(device_.reserve(count * sizeof(T)));
  }

  /// Host memory that transfers and kernels can reach directly.
  template <class T>
  T* reserve_pinned(std::size_t count) {
    return reinterpret_cast<T*>(pinned_.reserve(count * sizeof(T)));
  }
#endif

 private:
  std::vector<std::uint8_t> host_;

#ifdef CUDAVISION_HAVE_CUDA
  template <auto Allocate>
  struct Growing {
    std::uint8_t* reserve(std::size_t wanted) {
      if (wanted > size) {
        // Freeing waits for the kernels that still use the old bytes.
        bytes.reset();
        size = 0;
        bytes = Allocate(wanted);
        size = wanted;
      }
      return bytes.get();
    }

    decltype(Allocate(0)) bytes;
    std::size_t size = 0;
  };

  Growing<allocate_device> device_;
  Growing<allocate_pinned> pinned_;
#endif
};

}  // namespace cudavision
