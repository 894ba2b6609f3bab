// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/label/measuring.h"

namespace cudavision::label {

MeasureTable finish_measures(const Cpu& cpu, const MeasureJob& job, Scratch& storage) {
  MeasureTable table{job.regions, job.sums};
  table.column_count = job.sums.shapes != nullptr ? *job.column_count : 0;
  if (job.has_outlines()) {
    table.hulls = storage.reserve<Hull>(cpu, with_headroom(job.count));
    run_step(cpu, job.count, light_work * table.column_count / job.count, [&](int index) {
      table.hulls[index] = measure_hull(SerialGroup{}, job.outline_of(index));
    });
  }
  return table;
}

}  // namespace cudavision::label
