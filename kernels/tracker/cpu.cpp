// SPDX-License-Identifier: LGPL-2.1-or-later
// Runs a stage on the CPU, with a thread for each job.
#include "kernels/core/group.h"
#include "kernels/core/parallel.h"
#include "kernels/core/vectorised.h"
#include "kernels/tracker/dcf/stages.h"

namespace cudavision::tracker {

template <class Stage>
void run(const Cpu& /*cpu*/, const Stage& stage, int count) {
  parallel_for(count, divide_up(count + 1, 256), [&](int begin, int end) {
    GroupScratch scratch;
    run_vectorised([&] {
      for (int job = begin; job < end; ++job) {
        stage(WithScratch<SerialGroup>{{}, scratch}, job);
      }
    });
  });
}

template void run(const Cpu&, const Start&, int);
template void run(const Cpu&, const Scan&, int);
template void run(const Cpu&, const Propose&, int);
template void run(const Cpu&, const Measure&, int);
template void run(const Cpu&, const Settle&, int);
template void run(const Cpu&, const dcf::Refine&, int);

}  // namespace cudavision::tracker
