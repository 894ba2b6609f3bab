// SPDX-License-Identifier: LGPL-2.1-or-later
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

  /// Takes in `input`, and writes the oldest result still owed to `output`. The first `delay()`
  /// calls have no output; calls with no input end the stream. New parameters start a new stream.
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
