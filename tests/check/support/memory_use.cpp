// SPDX-License-Identifier: LGPL-2.1-or-later
#include "tests/check/support/memory_use.h"

#include <malloc.h>
#include <unistd.h>

#include <fstream>
#include <string>

#ifdef CUDAVISION_HAVE_CUDA
#include "tests/check/support/gpu.h"
#endif

namespace cudavision::test {
namespace {

std::int64_t resident_bytes() {
  std::int64_t all_pages = 0;
  std::int64_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

std::int64_t shared_bytes() {
  std::int64_t bytes = 0;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(" rw-s ") != std::string::npos) {
      bytes +=
          std::stoll(line.substr(line.find('-') + 1), nullptr, 16) - std::stoll(line, nullptr, 16);
    }
  }
  return bytes;
}

}  // namespace

void MemoryUse::keep_nothing_spare() {
  mallopt(M_TRIM_THRESHOLD, 128 * 1024);  // NOLINT(concurrency-mt-unsafe)
}

MemoryUse MemoryUse::now() {
  MemoryUse use;
#ifdef CUDAVISION_HAVE_CUDA
  // Before the heap is read, since CUDA's first call takes some.
  if (target().is_cuda()) {
    use.device = -static_cast<std::int64_t>(free_gpu_bytes() / 1024);
  }
#endif
  malloc_trim(0);
  const struct mallinfo2 heap = mallinfo2();
  use.heap = static_cast<std::int64_t>(heap.uordblks + heap.hblkhd) / 1024;
  use.resident = resident_bytes() / 1024;
  use.pinned = shared_bytes() / 1024;
  return use;
}

MemoryUse MemoryUse::growth_since(const MemoryUse& before) const {
  return {heap - before.heap, resident - before.resident, pinned - before.pinned,
          device - before.device};
}

}  // namespace cudavision::test
