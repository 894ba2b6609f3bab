// SPDX-License-Identifier: LGPL-2.1-or-later
// Grey-level morphology with flat structuring elements, in space and time. Every operation is made
// of erosions and dilations, and an erosion is the dilation of the inverted samples, so the kernels
// know only the maximum.
//
// A Chain (chain.h) turns an operation into steps, and a back end plans those as passes from Planes
// to Planes. The CPU uses tables of chords (cpu.cpp). The GPU (cuda.cu) picks for each step:
//
//   square_kernel           squares of 3 and 5, in registers
//   strip_kernel            any stencil, compiled to a Program (program.h); two steps may share it
//   packed_strip_kernel     the same on packed frames, with no splitting
//   horizontal_line_kernel  the long sides of a box, at a cost that does not depend on their length
//   vertical_line_kernel
//
// The line kernels follow van Herk, "A fast algorithm for local minimum and maximum filters on
// rectangular and octagonal kernels", Pattern Recognition Letters 13(7), 1992.
//
// Before the passes, imgproc/transfer.h splits a frame whose own planes will not do, and after them
// it merges the result. Between them, merge_kernel takes the extreme over frames of the history.
// Last, subtract_kernel makes gradients and top-hats.
//
// A maximum rounds nothing and differences saturate, so every way gives the same bits.
#pragma once

#include <deque>
#include <memory>

#include "kernels/core/executor.h"
#include "kernels/core/image.h"
#include "kernels/core/scratch.h"
#include "kernels/morphology/structuring_element.h"

namespace cudavision::morphology {

inline constexpr int max_iterations = 255;
/// The most that frames times iterations may be, when time is an axis. It bounds the history.
inline constexpr int max_time_span = 255;

enum class Operation { erode, dilate, open, close, gradient, tophat, blackhat };

struct Parameters {
  Operation operation = Operation::dilate;
  Shape shape = Shape::rect;
  int width = 3;
  int height = 3;
  int iterations = 1;
  int frames = 1;  ///< How often the shape, or a mask of one frame, repeats in time.
  std::shared_ptr<const StructuringElement> mask{};  ///< Replaces the shape, unless null.

  /// The size of the structuring element in time.
  [[nodiscard]] int depth() const;
  /// How many later frames a result needs. Throws Error beyond `max_time_span`.
  [[nodiscard]] int delay() const;

  /// Whether both keep the same earlier frames, so that a stream can go on from one to the other.
  [[nodiscard]] bool has_history_of(const Parameters& other) const;

  bool operator==(const Parameters&) const = default;
};

/// Grey-level morphology of the luma, or of R, G and B, over a stream of frames of one format and
/// size. Samples outside the frame or the stream are ignored. Other channels are copied.
class Filter {
 public:
  Filter();
  ~Filter();
  Filter(const Filter&) = delete;
  Filter& operator=(const Filter&) = delete;

  /// Takes in `input`, and writes the oldest result still owed to `output`. Either may be empty. A
  /// result is due when `delay()` later frames are in; asking for it sooner ends the stream. New
  /// parameters with another history start a new stream, and others apply from the next output.
  void process(const Executor& executor, const Image& input, const Image& output,
               const Parameters& parameters);

  /// Starts a new stream, which may have another format and size.
  void reset();

 private:
  class Sequence;

  std::deque<Scratch> memory_;
  std::unique_ptr<Sequence> sequence_;
};

}  // namespace cudavision::morphology
