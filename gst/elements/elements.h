// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

GST_ELEMENT_REGISTER_DECLARE(cudabackground);
GST_ELEMENT_REGISTER_DECLARE(cudabilateral);
GST_ELEMENT_REGISTER_DECLARE(cudadraw);
GST_ELEMENT_REGISTER_DECLARE(cudalabel);
GST_ELEMENT_REGISTER_DECLARE(cudamorphology);
GST_ELEMENT_REGISTER_DECLARE(cudanormxcorr);
GST_ELEMENT_REGISTER_DECLARE(cudatemplatematch);
GST_ELEMENT_REGISTER_DECLARE(cudathreshold);
GST_ELEMENT_REGISTER_DECLARE(cudatracker);
