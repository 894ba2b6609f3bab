// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "benchmarks/scene.h"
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

void add_bilateral_cases(std::vector<Case>& cases);
void add_grid_cases(std::vector<Case>& cases);
void add_histogram_cases(std::vector<Case>& cases);
void add_label_cases(std::vector<Case>& cases);
void add_mask_cases(std::vector<Case>& cases);
void add_match_cases(std::vector<Case>& cases);
void add_meanshift_cases(std::vector<Case>& cases);
void add_morphology_cases(std::vector<Case>& cases);
void add_pad_cases(std::vector<Case>& cases);
void add_size_cases(std::vector<Case>& cases);
void add_stream_cases(std::vector<Case>& cases);
void add_susan_cases(std::vector<Case>& cases);
void add_tracker_cases(std::vector<Case>& cases);

}  // namespace cudavision::bench
