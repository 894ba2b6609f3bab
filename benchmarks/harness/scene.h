// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <map>
#include <string>
#include <vector>

#include "benchmarks/harness/host_frame.h"
#include "benchmarks/harness/motion.h"

namespace cudavision::bench {

/// How many frames must take turns for none to be found in L2.
inline std::size_t rotated_frames(const GstVideoInfo& info) {
  constexpr std::size_t rotated_bytes = std::size_t{192} << 20;
  return 2 + rotated_bytes / info.size;
}

/// The picture that the cases work on. What it gives lasts as long as it does.
class Scene {
 public:
  /// Tiles the pictures in a folder or, if that is empty, generated speckle.
  explicit Scene(const std::string& photo_folder);

  [[nodiscard]] const HostFrame& frame(const Video& video) const;

  /// That picture in motion, over more frames than L2 can hold.
  [[nodiscard]] const Clip& clip(const Video& video, const Motion& motion = {}) const;

 private:
  [[nodiscard]] HostFrame tiled(const Video& video) const;

  std::vector<HostFrame> tiles_;
  // Making them takes longer than most cases.
  mutable std::map<Video, HostFrame> frames_;
  mutable std::map<std::pair<Video, Motion>, Clip> clips_;
};

}  // namespace cudavision::bench
