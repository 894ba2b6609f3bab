// SPDX-License-Identifier: LGPL-2.1-or-later
// Union-find that many threads work on at once, in shared or in global memory.
#pragma once

namespace cudavision::imgproc {

/// A parent is lower than its child and only ever falls; a root is its own parent. Every value that
/// a parent has held ends up in the node's set, so a stale read does no harm.
class UnionFind {
 public:
  __device__ explicit UnionFind(unsigned* parents) : parents_(parents) {}

  /// Zips the two paths together until they meet, or one ends. Returns the node where that is.
  __device__ unsigned unite(unsigned one, unsigned other) const {
    unsigned above_one = parent(one);
    unsigned above_other = parent(other);
    while (above_one != above_other) {
      const unsigned below_high = above_one > above_other ? one : other;
      one = max(above_one, above_other);
      other = min(above_one, above_other);
      // This may cut `one` from its old parent, which the next step then joins to `other`.
      above_one = atomicMin(&parents_[one], other);
      above_other = parent(other);
      if (above_one == one) {
        break;
      }
      raise(below_high, min(above_one, other));
    }
    return above_one;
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

  unsigned* parents_;
};

}  // namespace cudavision::imgproc
