// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include "gst/properties/properties.h"

namespace cudavision {

enum class BackendChoice { automatic, cuda, cpu };

/// The properties of every element.
struct CommonSettings {
  BackendChoice backend = BackendChoice::automatic;
  int device_id = -1;
  int level_bits = 8;

  static Properties properties();
};

}  // namespace cudavision
