// SPDX-License-Identifier: LGPL-2.1-or-later
// Copies pictures and channels within one processor's memory.
#pragma once

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision {

/// Copies a channel bit for bit, leaving alone the channels interleaved with it.
void copy_channel(const Cpu& cpu, const Channel& from, const Channel& to);

/// Copies every channel between pictures of one format and size.
void copy_image(const Executor& executor, const Image& input, const Image& output);
void copy_image(const Cpu& cpu, const Image& input, const Image& output);

#ifdef CUDAVISION_HAVE_CUDA
void copy_channel(const Gpu& gpu, const Channel& from, const Channel& to);
void copy_image(const Gpu& gpu, const Image& input, const Image& output);
#endif

}  // namespace cudavision
