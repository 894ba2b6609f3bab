// SPDX-License-Identifier: LGPL-2.1-or-later
// All that an element makes of a short clip, pictures and tables alike, and how to compare it.
#pragma once

#include <functional>

#include "tests/check/support/descriptor.h"
#include "tests/check/support/harness.h"
#include "tests/check/support/results.h"

namespace cudavision::test {

struct ResultTable {
  std::vector<std::string> columns;
  std::vector<Row> rows;
};

struct Output {
  Samples picture;
  std::vector<ResultTable> tables;  ///< Of each analyser passed.
};
using Outputs = std::vector<Output>;

/// A random picture. An element that keeps state learns from its first frame, so it gets a second
/// one, moved by a pixel.
std::vector<Samples> random_clip(const ElementUnderTest& element, const std::string& format,
                                 int width, int height, unsigned seed = 1);

/// Visits clips whose sizes leave a remainder, a single row or a single column in every kernel.
void for_each_odd_and_extreme_clip(const ElementUnderTest& element,
                                   const std::function<void(const std::vector<Samples>&)>& visit);

Output read_output(const Ref<GstBuffer>& buffer, GstCaps* caps);
inline Output read_output(const Harness& harness, const Ref<GstBuffer>& buffer) {
  return read_output(buffer, harness.output_caps().get());
}

using BufferMaker = std::function<Ref<GstBuffer>(const Samples&)>;

/// Sets the clip's caps, and sends it through.
Outputs run_clip(const Harness& harness, const std::vector<Samples>& clip,
                 const BufferMaker& make_buffer = tight_buffer);
/// Takes all that the appsink named `sink` holds.
Outputs outputs_at_sink(const Pipeline& pipeline);

/// Resets the chain's state. The caps must be set again.
void flush(const Harness& harness);

/// The first difference beyond the tolerances, in words. Empty if there is none.
std::string difference(const Outputs& outputs, const Outputs& expected, int tolerance = 0,
                       double table_tolerance = 0);

/// Whether the last frame has tables, each with a row that is not marked as lost.
bool has_findings(const Outputs& outputs);

/// Fails on any difference, and if an analyser found nothing that could differ.
void expect_same(const ElementUnderTest& element, const Outputs& outputs, const Outputs& expected);

}  // namespace cudavision::test
