// SPDX-License-Identifier: LGPL-2.1-or-later
// Runs a stage of the correlation filter on the CPU, with a thread for each job.
#include "kernels/core/parallel.h"
#include "kernels/core/vectorised.h"
#include "kernels/tracker/dcf/stages.h"

namespace cudavision::tracker::dcf {

template <class Stage>
void run_round(const Cpu& /*cpu*/, const Stage& stage, int first, int count,
               Workspace* workspaces) {
  for_each_index(count, 1, [&](int slot) {
    FilterScratch scratch;
    run_vectorised(
        [&] { stage(Worker<SerialGroup>{{}, scratch, workspaces[slot]}, first + slot); });
  });
}

template void run_round(const Cpu&, const Learn&, int, int, Workspace*);
template void run_round(const Cpu&, const Detect&, int, int, Workspace*);
template void run_round(const Cpu&, const Update&, int, int, Workspace*);

}  // namespace cudavision::tracker::dcf
