// SPDX-License-Identifier: LGPL-2.1-or-later
// Keeps a region's mask in a processor's memory, and copies it there only when it changes.
#pragma once

#include "kernels/core/memory.h"
#include "kernels/imgproc/region.h"

namespace cudavision::imgproc {

class StagedRegion {
 public:
  /// After the mask, so that a kernel may read it in whole words.
  static constexpr std::size_t spare_bytes = 8;

  /// The view lasts until the next call.
  template <class Processor>
  RegionView view(const Processor& processor, const Region& region) {
    RegionView view = region.host_view();
    if (region.mask) {
      const std::size_t size = region.mask->inside.size();
      auto* const inside = inside_.reserve<std::uint8_t>(processor, size + spare_bytes);
      if (region.mask != staged_) {
        upload(processor, inside, view.inside, size, "copy the region");
        staged_ = region.mask;
      }
      view.inside = inside;
    }
    return view;
  }

 private:
  Scratch inside_;
  std::shared_ptr<const RegionMask> staged_;
};

}  // namespace cudavision::imgproc
