// SPDX-License-Identifier: LGPL-2.1-or-later
// Builds each operation from chains, and moves frames into and out of their planes.
#include "kernels/morphology/morphology.h"

#include <algorithm>
#include <optional>
#include <string>

#include "kernels/core/error.h"
#include "kernels/morphology/chain.h"

namespace cudavision::morphology {
namespace {

using Channels = std::span<const Channel>;

bool is_hat(Operation operation) {
  return operation == Operation::tophat || operation == Operation::blackhat;
}

bool subtracts(Operation operation) {
  return operation == Operation::gradient || is_hat(operation);
}

StructuringElement mask_of(const Parameters& parameters) {
  StructuringElement mask =
      parameters.mask
          ? *parameters.mask
          : StructuringElement{stencil_of(parameters.shape, parameters.width, parameters.height)};
  mask.resize(parameters.depth(), Stencil(mask[0]));
  return mask;
}

/// The planes that are filtered, as yet with no memory.
Planes shape_of(const Image& image) {
  const SampleFormat& sample = image.channels[0].sample;
  return {.count = image.is_rgb() ? 3 : 1,
          .width = image.width(),
          .height = image.height(),
          .sample_bytes = sample.bytes,
          .value_bits = sample.max_value() << sample.shift};
}

/// The CPU filters packed RGB as it lies, unless whole planes are merged or subtracted.
Planes working_shape(const Executor& executor, const Image& image, const Parameters& parameters) {
  const bool packed = std::holds_alternative<Cpu>(executor) && imgproc::is_packed(image) &&
                      image.is_rgb() && parameters.depth() == 1 && !subtracts(parameters.operation);
  return packed ? imgproc::packed_plane(image) : shape_of(image);
}

/// The frame's own memory, if the kernels can work on it as it is.
std::optional<Planes> planes_within(const Image& image, const Executor& executor) {
  Planes planes = shape_of(image);
  planes.row_stride = static_cast<int>(image.channels[0].row_stride);
  for (int c = 0; c < planes.count; ++c) {
    const Channel& channel = image.channels[c];
    if (channel.pixel_stride != planes.sample_bytes || channel.sample.swapped ||
        channel.row_stride != planes.row_stride) {
      return std::nullopt;
    }
    planes.data[c] = channel.data;
  }
  planes.find_whole_vectors();
  const int alignment = std::holds_alternative<Cpu>(executor) ? planes.sample_bytes : word_bytes;
  return planes.rows_start_on(alignment) ? std::optional(planes) : std::nullopt;
}

/// `image`, with `planes` in place of its filtered channels.
Image with_planes(Image image, const Planes& planes) {
  for (int c = 0; c < planes.count; ++c) {
    Channel& channel = image.channels[c];
    channel.data = planes.data[c];
    channel.row_stride = planes.row_stride;
    channel.pixel_stride = planes.sample_bytes;
    channel.sample.swapped = false;
  }
  return image;
}

/// Copies the channels from `first` up to `end`.
Transfers transfers_of(const Image& from, const Image& to, int first, int end) {
  return imgproc::plan_transfers(Channels(from.channels + first, end - first),
                                 Channels(to.channels + first, end - first));
}

}  // namespace

int Parameters::depth() const {
  return mask && mask->size() > 1 ? static_cast<int>(mask->size()) : frames;
}

int Parameters::delay() const {
  if (depth() > 1 && depth() * iterations > max_time_span) {
    throw Error(Error::Kind::settings,
                std::to_string(iterations) + " iterations over " + std::to_string(depth()) +
                    " frames would keep too many pictures: frames x iterations may be " +
                    std::to_string(max_time_span) + " at most");
  }
  const bool two_steps =
      operation == Operation::open || operation == Operation::close || is_hat(operation);
  return iterations * (two_steps ? depth() - 1 : (depth() - 1) / 2);
}

bool Parameters::has_history_of(const Parameters& other) const {
  return depth() == other.depth() &&
         (depth() == 1 || (operation == other.operation && iterations == other.iterations));
}

/// One stream, filtered with one set of parameters.
class Filter::Sequence {
 public:
  Sequence(const Executor& executor, const Image& like, Parameters parameters,
           std::deque<Scratch>& memory)
      : parameters_(std::move(parameters)),
        delay_(parameters_.delay()),
        like_(like),
        workspace_(executor, working_shape(executor, like, parameters_), memory) {
    add_chains(mask_of(parameters_));
    if (is_temporal()) {
      const int originals = is_hat(parameters_.operation) ? delay_ + 1 : 1;
      filtered_history_ = workspace_.claim_ring(std::max(parameters_.depth(), originals));
      copied_history_ = workspace_.claim_ring(delay_ + 1);
    }
    workspace_.settle();
#ifdef CUDAVISION_HAVE_CUDA
    // At an odd width, the last chroma sample of YUY2 lies beyond the last pixel.
    if (const Gpu* gpu = std::get_if<Gpu>(&executor);
        gpu != nullptr && !is_temporal() && imgproc::is_packed(like) &&
        like.width() % like.channels[1].subsampling_x == 0) {
      packed_pass_ = plan_packed_pass(*gpu, chains_[0].steps(), imgproc::packed_plane(like));
    }
#endif
  }

  [[nodiscard]] const Parameters& parameters() const { return parameters_; }

  /// Goes on with `parameters`, which have the same history and so claim the same blocks of memory.
  [[nodiscard]] std::unique_ptr<Sequence> continued(const Parameters& parameters,
                                                    std::deque<Scratch>& memory) const {
    auto next = std::make_unique<Sequence>(workspace_.executor(), like_, parameters, memory);
    next->received_ = received_;
    next->now_ = now_;
    return next;
  }

  void process(const Image& input, const Image& output) {
    if (is_temporal()) {
      process_with_history(input, output);
    } else if (!filter_packed(input, output)) {
      const Planes source = readable(input);
      ++received_;
      produce([&](std::int64_t /*frame*/) { return source; }, input, output);
    }
  }

 private:
  /// Saves splitting and joining the channels, where a kernel can do without.
  bool filter_packed(const Image& input, const Image& output) {
    if (!imgproc::is_packed(input) || subtracts(parameters_.operation)) {
      return false;
    }
    const Planes from = imgproc::packed_plane(input);
    const Planes to = imgproc::packed_plane(output);
    Transfers none;
    if (workspace_.like().step > 1) {
      chains_[0].advance(0, 1, [&](std::int64_t /*frame*/) { return from; }, to, none);
      return true;
    }
    if (packed_pass_ && from.rows_start_on(word_bytes) && to.rows_start_on(word_bytes)) {
      (*packed_pass_)(from, to, none);
      return true;
    }
    return false;
  }

  void process_with_history(const Image& input, const Image& output) {
    if (input.channel_count > 0) {
      transfer(transfers_of(input, remembered(received_++), 0, input.channel_count));
    }
    const Chain::Frames history = [this](std::int64_t frame) {
      return workspace_.planes(filtered_history_[frame]);
    };
    // A stream shorter than the delay has several steps to go at its end.
    const std::int64_t idle_until =
        output.channel_count > 0 ? delay_ : std::min<std::int64_t>(received_, delay_);
    for (Transfers none; now_ < idle_until; ++now_) {
      for (const Chain& chain : chains_) {
        chain.advance(now_, received_, history, {}, none);
      }
    }
    if (output.channel_count > 0) {
      produce(history, remembered(now_ - delay_), output);
    }
  }

  [[nodiscard]] bool is_temporal() const { return parameters_.depth() > 1; }
  [[nodiscard]] int filtered_channels() const { return workspace_.like().count; }

  void add_chains(const StructuringElement& mask) {
    const auto add = [&](std::initializer_list<Extreme> extremes) {
      chains_.emplace_back(workspace_, mask, extremes, parameters_.iterations);
    };
    switch (parameters_.operation) {
      case Operation::erode:
        add({Extreme::minimum});
        break;
      case Operation::dilate:
        add({Extreme::maximum});
        break;
      case Operation::gradient:
        add({Extreme::maximum});
        add({Extreme::minimum});
        break;
      case Operation::open:
      case Operation::tophat:
        add({Extreme::minimum, Extreme::maximum});
        break;
      case Operation::close:
      case Operation::blackhat:
        add({Extreme::maximum, Extreme::minimum});
        break;
    }
  }

  Planes readable(const Image& input) {
    if (const std::optional<Planes> own = planes_within(input, workspace_.executor())) {
      return *own;
    }
    const Planes staged = workspace_.planes(Workspace::staged_input);
    transfer(transfers_of(input, with_planes(input, staged), 0, staged.count));
    return staged;
  }

  /// Where a frame is kept, with each channel in a plane of its own.
  Image remembered(std::int64_t frame) {
    Image image = with_planes(like_, workspace_.planes(filtered_history_[frame]));
    const std::span copied(image.channels + filtered_channels(),
                           image.channels + image.channel_count);
    imgproc::lay_out_planes(
        copied, [&](std::size_t size) { return workspace_.bytes(copied_history_[frame], size); });
    return image;
  }

  /// Writes the result that is due. The channels that are not filtered come from `original`.
  void produce(const Chain::Frames& frames, const Image& original, const Image& output) {
    const std::optional<Planes> own = planes_within(output, workspace_.executor());
    const Planes result = own ? *own : workspace_.planes(Workspace::staged_output);
    Transfers pending;
    if (own) {
      pending = transfers_of(original, output, filtered_channels(), output.channel_count);
    }

    chains_[0].advance(now_, received_, frames, result, pending);
    if (parameters_.operation == Operation::gradient) {
      const Planes eroded = workspace_.planes(Workspace::eroded);
      chains_[1].advance(now_, received_, frames, eroded, pending);
      subtract(result, eroded, result);
    } else if (parameters_.operation == Operation::tophat) {
      subtract(frames(now_ - delay_), result, result);
    } else if (parameters_.operation == Operation::blackhat) {
      subtract(result, frames(now_ - delay_), result);
    }
    ++now_;

    transfer(own ? pending
                 : transfers_of(with_planes(original, result), output, 0, output.channel_count));
  }

  void transfer(const Transfers& transfers) const {
    std::visit([&](const auto& processor) { transfer_planes(processor, transfers); },
               workspace_.executor());
  }

  void subtract(const Planes& high, const Planes& low, const Planes& to) const {
    const unsigned black = like_.colorimetry.black << like_.channels[0].sample.shift;
    std::visit(
        [&](const auto& processor) { morphology::subtract(processor, high, low, black, to); },
        workspace_.executor());
  }

  Parameters parameters_;
  int delay_;
  Image like_;  ///< For its format alone.
  Workspace workspace_;
  std::vector<Chain> chains_;
  std::optional<Pass> packed_pass_;
  imgproc::Ring filtered_history_;
  imgproc::Ring copied_history_;
  std::int64_t received_ = 0;
  std::int64_t now_ = 0;
};

Filter::Filter() = default;
Filter::~Filter() = default;

void Filter::process(const Executor& executor, const Image& input, const Image& output,
                     const Parameters& parameters) {
  if (!sequence_ || !sequence_->parameters().has_history_of(parameters)) {
    sequence_ = std::make_unique<Sequence>(executor, input, parameters, memory_);
  } else if (output.channel_count > 0 && sequence_->parameters() != parameters) {
    sequence_ = sequence_->continued(parameters, memory_);
  }
  sequence_->process(input, output);
}

void Filter::reset() { sequence_.reset(); }

}  // namespace cudavision::morphology
