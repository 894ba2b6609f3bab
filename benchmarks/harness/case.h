// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "benchmarks/harness/scene.h"
#include "gst/backend/cuda/compat.h"
#include "kernels/core/executor.h"

namespace cudavision::bench {

class CvCuda;

/// What every case works with. The context is current.
struct Bench {
  GstCudaContext* context;
  Gpu gpu;
  const Scene& scene;
  CvCuda* cvcuda;           ///< Null without --cvcuda.
  std::string camera_clip;  ///< Empty without --clip.
};

struct Peer {
  std::string name;
  double us = 0;
};

struct Result {
  double ours_us = 0;
  /// Never empty. The first needs no option, so that every run of a case has it.
  std::vector<Peer> peers;
};

/// Throws if the output is wrong.
struct Case {
  std::string name;
  std::function<Result(const Bench&)> run;
  bool needs_camera_clip = false;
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
