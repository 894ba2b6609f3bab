// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <string>

#include "benchmarks/harness/case.h"

namespace cudavision::bench {

/// Prints a row for each case, and keeps a JSON file up to date.
class Report {
 public:
  /// `json_path` may be empty. The GPU's context must be current.
  Report(std::string json_path, bool has_photos);

  void add(const std::string& name, const Result& result);

 private:
  std::string json_path_;
  std::string gpu_;
  std::string setup_;
  std::string rows_;
};

}  // namespace cudavision::bench
