// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/elements/elements.h"
gboolean gst_element_register_cudalabel(GstPlugin*) { return TRUE; }
