// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "benchmarks/harness/scene.h"
#include "gst/backend/cuda/compat.h"
#include "kernels/core/executor.h"

namespace cudavision::bench {

/// What every case works with. The context is current.
struct Bench {
  GstCudaContext* context;
  Gpu gpu;
  const Scene& scene;
};

/// The frames of a case.
struct Video {
  GstVideoFormat format = GST_VIDEO_FORMAT_GRAY8;
  int width = 3840;
  int height = 2160;

  [[nodiscard]] HostFrame frame(const Bench& bench) const {
    return bench.scene.frame(format, width, height);
  }
};

struct Result {
  double ours_us = 0;
  std::string peer;
  double peer_us = 0;
};

/// Throws if the output is wrong.
struct Case {
  std::string name;
  std::function<Result(const Bench&)> run;
};

/// Each file of cases has one of these, at namespace scope.
class Registration {
 public:
  using AddCases = void (*)(std::vector<Case>& cases);

  explicit Registration(AddCases add_cases) { all().push_back(add_cases); }

  static std::vector<AddCases>& all() {
    static std::vector<AddCases> registered;
    return registered;
  }
};

}  // namespace cudavision::bench
