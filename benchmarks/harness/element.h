// SPDX-License-Identifier: LGPL-2.1-or-later
// Cases that time a whole element, from buffer in to buffer out.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "benchmarks/harness/case.h"
#include "benchmarks/harness/feeder.h"
#include "benchmarks/harness/files.h"

namespace cudavision::bench {

struct Element {
  std::string name;  ///< The factory's, without "cuda".
  std::string properties{};
  /// More properties, which depend on the video. The folder lasts as long as the element.
  std::function<std::string(const HostFrame& first, const TemporaryFolder& folder)> prepare{};
  /// An analyser whose results each frame arrives with. Its own time does not count.
  std::string analyser{};
  /// How far the back ends may differ, in a sample or a cell.
  double tolerance = 0;
};

/// Wall time a frame. Throws unless the first frames come out as from the CPU back end, and the
/// last has a row or a changed picture.
double element_us(const Bench& bench, const Element& element, const Clip& clip, Source source);

/// `element-NAME`, followed by `variant`: moving 4K NV12 in CUDA memory.
void add_element_case(std::vector<Case>& cases, const Element& element,
                      const std::string& variant = "");

/// `size-8k-NAME` and `size-16k-NAME`, beside what as many pixels cost in 4K frames. The
/// large-frame tests check the outputs at these sizes.
void add_size_cases(std::vector<Case>& cases, const Element& element);

/// Both of the above.
void add_element_cases(std::vector<Case>& cases, const Element& element);

/// Throws if two chains' pictures or tables differ.
void require_same_output(GstSample* actual, GstSample* expected, double tolerance);

}  // namespace cudavision::bench
