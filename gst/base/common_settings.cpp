// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/base/common_settings.h"

namespace cudavision {
namespace {

GType backend_choice_type() {
  return enum_type<BackendChoice>(
      "GstCudaVisionBackend",
      {{BackendChoice::automatic, "auto", "CUDA if a GPU is usable, else the CPU"},
       {BackendChoice::cuda, "cuda", "CUDA, or fail"},
       {BackendChoice::cpu, "cpu", "The CPU"}});
}

}  // namespace

Properties CommonSettings::properties() {
  return {
      choice(&CommonSettings::backend, backend_choice_type(),
             {"backend", "Back end", "Where the work is done"}, Mutable::when_stopped),
      number(&CommonSettings::device_id, -1, G_MAXINT,
             {"cuda-device-id", "CUDA device ID", "The GPU to use (-1 = any)"},
             Mutable::when_stopped),
      number(&CommonSettings::level_bits, 1, 16,
             {"level-bits", "Level bits",
              "The bit depth in which levels are written, whatever the video's depth"}),
  };
}

}  // namespace cudavision
