// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds the boxes that cudacount links: in a table, in GstAnalytics, or in region metas.
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "gst/base/frame.h"
#include "kernels/count/linker.h"

namespace cudavision {

class BoxSource {
 public:
  /// Reads a frame, and warns of boxes that are of no use.
  void read(const Frame& frame, const std::string& source, double min_confidence);
  /// Warns if no box has been of use, unless that has been said.
  void warn_if_unused(const Frame& frame);

  [[nodiscard]] std::span<const count::Detection> detections() const { return detections_; }
  /// The id in GstAnalytics of that detection.
  [[nodiscard]] std::optional<guint> entry_of(std::size_t detection) const {
    return entries_[detection];
  }
  /// The element that made the table, or the type of the boxes. Empty if the frame had neither.
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  /// What has come since the settings last changed.
  struct History {
    std::string source;
    double min_confidence = 0;
    int frames = 0;
    bool has_source = false;
    bool is_settled = false;  ///< By a box that can start a track, or by a warning.
    std::optional<float> best_confidence = {};
    std::set<std::string> others = {};  ///< What frames carried in place of the source.
  };

  void read_table(const Frame& frame, const PlacedTable& placed);
  bool read_detections(const Frame& frame, const std::string& source);
  bool read_regions(const Frame& frame, const std::string& source);
  void add(const Box& box, double confidence, std::optional<guint> entry = {});
  void note(const Frame& frame);

  std::vector<count::Detection> detections_;
  std::vector<std::optional<guint>> entries_;
  std::string name_;
  History history_;
  bool has_malformed_ = false;
  bool has_warned_of_malformed_ = false;
};

}  // namespace cudavision
