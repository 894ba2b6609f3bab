// SPDX-License-Identifier: LGPL-2.1-or-later
// What the CPU and CUDA paths are asked to do.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "kernels/imgproc/planes.h"
#include "kernels/morphology/structuring_element.h"

namespace cudavision::morphology {

using imgproc::Planes;
using imgproc::Transfer;
using imgproc::Transfers;
using imgproc::vector_bytes;
using imgproc::word_bytes;

enum class Extreme { minimum, maximum };

/// The kernels know only the maximum, with 0 outside the frame. Flipping these bits of each sample
/// before and after makes it `extreme`.
inline unsigned flip_for(Extreme extreme, const Planes& planes) {
  return extreme == Extreme::minimum ? planes.value_bits : 0;
}

/// An erosion or a dilation within one frame, done `count` times.
struct Step {
  Stencil stencil;
  Extreme extreme = Extreme::maximum;
  int count = 1;
};

/// One trip through memory, between planes that do not overlap. If it can do the `pending`
/// transfers on its way, it does, and clears them.
using Pass = std::function<void(const Planes& from, const Planes& to, Transfers& pending)>;

/// The passes that do `steps` on planes of the size and sample format of `like`.
std::vector<Pass> plan_passes(const Cpu& cpu, std::span<const Step> steps, const Planes& like);

/// The same as imgproc::transfer(), with a faster way on a GPU for plain copies.
void transfer_planes(const Cpu& cpu, const Transfers& transfers);

/// The extreme of up to `max_frames` pictures, sample by sample. `to` may be the first of them.
void merge(const Cpu& cpu, Extreme extreme, std::span<const Planes> from, const Planes& to);

/// `to` = `black` + `high` - `low`, kept between `black` and the largest sample. `to` may be
/// either.
void subtract(const Cpu& cpu, const Planes& high, const Planes& low, unsigned black,
              const Planes& to);

#ifdef CUDAVISION_HAVE_CUDA
std::vector<Pass> plan_passes(const Gpu& gpu, std::span<const Step> steps, const Planes& like);
/// Nothing, unless one pass can do `steps` on a packed frame as it lies.
std::optional<Pass> plan_packed_pass(const Gpu& gpu, std::span<const Step> steps,
                                     const Planes& like);
void transfer_planes(const Gpu& gpu, const Transfers& transfers);
void merge(const Gpu& gpu, Extreme extreme, std::span<const Planes> from, const Planes& to);
void subtract(const Gpu& gpu, const Planes& high, const Planes& low, unsigned black,
              const Planes& to);
#endif

}  // namespace cudavision::morphology
