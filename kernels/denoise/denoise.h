// SPDX-License-Identifier: LGPL-2.1-or-later
// Removes noise over time and space, following motion.
//
// A recursive Kalman filter on the DCT of overlapping patches, after Arias and Morel ("Kalman
// filtering of patches for frame-recursive video denoising", CVPR Workshops 2019), with the robust
// merge by frequency and the spatial pass of HDR+ (Hasinoff et al., SIGGRAPH Asia 2016).
//
//   frame -> picture_steps.h   planes of floats
//            repeats.h         whether it only repeats the frame before
//            motion.h          where each block was in the history
//            comparison.h      the history moved there, less the frame
//            noise_meter.h     the noise, from that difference and from the frame
//            MergeRule         frame + what of the difference is noise -> the new history
//            (the same merge with each later frame, into a copy)
//            ShrinkRule        the noise that is left, at full and half size -> output
//
// The history is never smoothed in space, so that fine detail builds up in it. Both processors run
// the same unfused arithmetic in the same order, and give the same bits: in a recursion with
// choices a small difference would not stay small.
#pragma once

#include <memory>

#include "kernels/core/executor.h"
#include "kernels/core/image.h"

namespace cudavision::denoise {

inline constexpr int max_lookahead = 3;
inline constexpr double max_strength = 10;

struct Parameters {
  double noise = -1;    ///< The standard deviation in stored values, or negative to measure it.
  double strength = 1;  ///< Multiplies it.
};

/// All frames between two calls of reset() have one format and size, and one executor.
class Denoiser {
 public:
  Denoiser();
  ~Denoiser();
  Denoiser(const Denoiser&) = delete;
  Denoiser& operator=(const Denoiser&) = delete;

  /// Copies the next frame. At most `max_lookahead` + 1 may be waiting.
  void push(const Executor& executor, const Image& input);
  /// Filters the oldest waiting frame, with the help of the others. Alpha is not written.
  void pop(const Executor& executor, const Image& output, const Parameters& parameters);

  [[nodiscard]] bool has_waiting_frames() const;

  /// The standard deviation up to the last pop(), in stored values. On a GPU it waits for the
  /// measurement, but not for the filters that follow it.
  [[nodiscard]] double measured_noise() const;

  /// Forgets all frames, and keeps the memory.
  void reset();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace cudavision::denoise
