// SPDX-License-Identifier: LGPL-2.1-or-later
// An analyser's results, read as an application reads them.
#pragma once

#include <string>
#include <vector>

#include "gst/util/ref.h"

namespace cudavision::test {

using Row = std::vector<double>;

/// Borrowed: the structure of each analyser that the buffer passed.
std::vector<const GstStructure*> all_results(const Ref<GstBuffer>& buffer);
/// Borrowed: that of the first. Fails if there is none.
const GstStructure* first_result(const Ref<GstBuffer>& buffer);

std::vector<std::string> columns_of(const GstStructure* result);
std::vector<Row> rows_of(const GstStructure* result);
inline std::vector<Row> rows_of(const Ref<GstBuffer>& buffer) {
  return rows_of(first_result(buffer));
}

}  // namespace cudavision::test
