// SPDX-License-Identifier: LGPL-2.1-or-later
// Writes each plane on the CPU, a row at a time.
#include <vector>

#include "kernels/core/parallel.h"
#include "kernels/core/vectorised.h"
#include "kernels/pad/pass.h"

namespace cudavision::pad {
namespace {

constexpr int bytes_per_task = 1 << 19;

std::vector<std::uint8_t> row_of(const Pattern& pattern, int bytes) {
  std::vector<std::uint8_t> row(bytes);
  for (int i = 0; i < bytes; ++i) {
    row[i] = static_cast<std::uint8_t>(pattern.word_at(i));
  }
  return row;
}

/// A row is fill, a seam, the samples that all come straight from the input, a seam and fill.
template <int In, int Out>
class RowWriter {
 public:
  explicit RowWriter(const Pass& pass)
      : pass_(pass),
        fill_(row_of(pass.fill, pass.to.row_bytes)),
        is_bright_(row_of(pass.is_bright, pass.to.row_bytes)),
        left_(std::clamp(pass.other.begin, 0, pass.to.row_bytes / Out)),
        right_(std::clamp(pass.other.end, left_, pass.to.row_bytes / Out)),
        begin_(std::clamp(pass.bright.begin, left_, right_)),
        end_(std::clamp(std::min(pass.bright.stored_end, pass.other.stored_end), begin_, right_)) {}

  void write(int y) const {
    std::uint8_t* const target = pass_.to.row(y);
    if (!pass_.rows.covers(y)) {
      std::ranges::copy(fill_, target);
      return;
    }
    const std::uint8_t* const source = pass_.from.row(pass_.rows.source(y));
    std::copy_n(fill_.begin(), left_ * Out, target);
    write_seam(source, target, left_, begin_);
    if (begin_ < end_) {
      write_middle(source, target + begin_ * Out);
    }
    write_seam(source, target, end_, right_);
    std::copy(fill_.begin() + right_ * Out, fill_.end(), target + right_ * Out);
  }

 private:
  static constexpr SampleFormat in{.bytes = In};
  static constexpr SampleFormat out{.bytes = Out};

  void write_seam(const std::uint8_t* source, std::uint8_t* target, int begin, int end) const {
    for (int i = begin; i < end; ++i) {
      out.store_word(target + i * Out, pass_.word_at<In, Out>(source, i));
    }
  }

  void write_middle(const std::uint8_t* source, std::uint8_t* __restrict target) const {
    const std::uint8_t* const bright = source + pass_.bright.source(begin_) * In;
    const std::uint8_t* const other = source + pass_.other.source(begin_) * In;
    const std::uint8_t* const is_bright = &is_bright_[begin_ * Out];
    const std::size_t count = end_ - begin_;
    const auto blend = [=](const auto& change) {
      for (std::size_t i = 0; i < count; ++i) {
        const unsigned mask = out.load_word(is_bright + i * Out);
        out.store_word(target + i * Out, (change(in.load_word(bright + i * In)) & mask) |
                                             (in.load_word(other + i * In) & ~mask));
      }
    };
    if (pass_.amplifies) {
      // A copy, which the compiler knows that no store changes.
      const Pass pass = pass_;
      blend([&](unsigned word) { return pass.amplified<In, Out>(word); });
    } else if (bright != other) {
      blend([](unsigned word) { return word; });
    } else {
      std::memcpy(target, bright, count * Out);
    }
  }

  const Pass& pass_;
  std::vector<std::uint8_t> fill_;
  std::vector<std::uint8_t> is_bright_;
  int left_;
  int right_;
  int begin_;
  int end_;
};

}  // namespace

void run(const Cpu& /*cpu*/, std::span<const Pass> passes) {
  for (const Pass& pass : passes) {
    with_sample_sizes(pass, [&]<int In, int Out>() {
      const RowWriter<In, Out> writer(pass);
      parallel_for(pass.to.rows, divide_up(bytes_per_task, pass.to.row_bytes),
                   [&](int begin, int end) {
                     run_vectorised([&] {
                       for (int y = begin; y < end; ++y) {
                         writer.write(y);
                       }
                     });
                   });
    });
  }
}

}  // namespace cudavision::pad
