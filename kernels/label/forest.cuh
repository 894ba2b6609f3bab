// SPDX-License-Identifier: LGPL-2.1-or-later
// Union-find that many threads work on at once, in shared or in global memory.
#pragma once

namespace cudavision::label {

/// A parent is always lower than its child, and a root is its own parent. Whatever a thread reads
/// as a parent, however stale, is in the same set; only the step that links two roots must be sure.
class Forest {
 public:
  __device__ explicit Forest(unsigned* parents) : parents_(parents) {}

  /// Returns the root that now has a parent, or the common one if the two were united already.
  __device__ unsigned unite(unsigned one, unsigned other) const {
    for (;;) {
      const unsigned above_one = parent(one);
      const unsigned above_other = parent(other);
      if (above_one == above_other) {
        return above_one;
      }
      const unsigned one_root = root_from(one, above_one);
      const unsigned other_root = root_from(other, above_other);
      const unsigned high = max(one_root, other_root);
      one = min(one_root, other_root);
      if (one == high) {
        return high;
      }
      other = atomicCAS(&parents_[high], high, one);
      if (other == high) {
        return high;
      }
    }
  }

  /// Makes `node` a child of its root. When all the nodes of a chain do so at once, each step
  /// doubles their reach.
  __device__ unsigned flatten(unsigned node) const {
    unsigned ancestor = parent(node);
    if (ancestor != node) {
      for (unsigned next = parent(ancestor); next != ancestor; next = parent(ancestor)) {
        raise(node, ancestor = next);
      }
    }
    return ancestor;
  }

 private:
  [[nodiscard]] __device__ unsigned parent(unsigned node) const {
    return static_cast<volatile unsigned*>(parents_)[node];
  }

  __device__ void raise(unsigned node, unsigned ancestor) const {
    atomicMin(&parents_[node], ancestor);
  }

  /// Shortens the path on the way.
  [[nodiscard]] __device__ unsigned root_from(unsigned node, unsigned above) const {
    while (above != node) {
      const unsigned next = parent(above);
      if (next != above) {
        raise(node, next);
      }
      node = above;
      above = next;
    }
    return node;
  }

  unsigned* parents_;
};

}  // namespace cudavision::label
