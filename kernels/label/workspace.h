// SPDX-License-Identifier: LGPL-2.1-or-later
// What each back end provides.
#pragma once

#include "kernels/core/scratch.h"
#include "kernels/label/label_map.h"
#include "kernels/label/planes.h"
#include "kernels/label/writers.h"

namespace cudavision::label {

struct Workspace {
  // The arrays of a LabelMap.
  Scratch words;
  Scratch run_pieces;
  Scratch parents;
  Scratch ids;

  Scratch sums;
  Scratch counts;
  Scratch regions;

  // A GPU learns how much room a frame needs only by trying.
  unsigned piece_capacity = 0;
  unsigned region_capacity = 0;
};

struct Labelling {
  std::span<const Region> regions;
  LabelMap map;  ///< Complete only if the parameters ask for an output picture.
};

/// Whose memory the regions go to.
enum class Table { host, processor };

// `Ids` is LabelMap or IdPlane.

Labelling find_regions(const Cpu& cpu, const Image& input, const Parameters& parameters,
                       Workspace& workspace, Table table);
template <class Ids, class Writer>
void write_output(const Cpu& cpu, const Ids& ids, const Writer& writer);

#ifdef CUDAVISION_HAVE_CUDA
Labelling find_regions(const Gpu& gpu, const Image& input, const Parameters& parameters,
                       Workspace& workspace, Table table);
template <class Ids>
void write_output(const Gpu& gpu, const Ids& ids, const ColorWriter& writer);
template <class Ids>
void write_output(const Gpu& gpu, const Ids& ids, const LabelWriter& writer);
#endif

}  // namespace cudavision::label
