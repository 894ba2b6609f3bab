// SPDX-License-Identifier: LGPL-2.1-or-later
// GstCudaVisionMeta, which holds the structure of each analyser that a buffer has passed.
#pragma once

#include <gst/gst.h>

#include <vector>

#include "gst/results/table.h"

namespace cudavision {

struct ResultStructure;

/// Makes the meta known. Call once, before the functions below.
void register_results_meta();

/// The meta's own structure, or null if the buffer has none.
GstStructure* results_meta_on(GstBuffer* buffer);

/// Adds an analyser's structure to those on a writable buffer.
void attach_results(GstBuffer* buffer, ResultStructure result);

/// The table of each analyser that the buffer has passed, upstream first.
std::vector<TableView> results_on(GstBuffer* buffer);

/// The structure of a table on a writable buffer. Setting the meta's array again would copy every
/// item.
inline GstStructure* writable_structure(const TableView& table) {
  return const_cast<GstStructure*>(table.structure());
}

}  // namespace cudavision
