// SPDX-License-Identifier: LGPL-2.1-or-later
// Reads and writes SampleRows on the CPU, in loops that compilers vectorise.
#pragma once

#include <cstring>

#include "kernels/imgproc/sample_rows.h"

namespace cudavision::imgproc {

/// SampleFormat's decoding and encoding, in arithmetic as narrow as `Sample`.
template <class Sample>
class SampleCodec {
 public:
  explicit SampleCodec(const SampleFormat& format)
      : max_value_(format.max_value()), shift_(format.shift), swapped_(format.swapped) {}

  [[nodiscard]] Sample max_value() const { return max_value_; }

  [[nodiscard]] Sample load(const std::uint8_t* row, std::ptrdiff_t x) const {
    Sample word = 0;
    std::memcpy(&word, row + x * std::ptrdiff_t{sizeof word}, sizeof word);
    return sizeof word == 1 ? word : in_order(word) >> (shift_ & 15) & max_value_;
  }

  void store(std::uint8_t* row, std::ptrdiff_t x, Sample value) const {
    const Sample word = sizeof value == 1 ? value : in_order(value << (shift_ & 15));
    std::memcpy(row + x * std::ptrdiff_t{sizeof word}, &word, sizeof word);
  }

 private:
  [[nodiscard]] Sample in_order(Sample word) const {
    return swapped_ ? static_cast<Sample>(word << 8 | word >> 8) : word;
  }

  Sample max_value_;
  int shift_;
  bool swapped_;
};

/// Fills `margin` values before and after a row's own.
template <class Value>
void replicate_ends(const SampleRows& rows, Value* row, int margin) {
  for (int x = -margin; x < 0; ++x) {
    row[x] = row[rows.nearest(x)];
  }
  for (int x = rows.width() - rows.period; x < rows.width() + margin; ++x) {
    row[x] = row[rows.nearest(x)];
  }
}

/// Copies the samples of one slot between rows.
template <class Sample>
void copy_slot(const SampleRows& rows, int slot, const std::uint8_t* from, std::uint8_t* to) {
  const std::size_t end = rows.input.row_bytes;
  const std::size_t stride = rows.period * sizeof(Sample);
  for (std::size_t at = slot * sizeof(Sample); at < end; at += stride) {
    std::memcpy(to + at, from + at, sizeof(Sample));
  }
}

/// Writes `count` rows of the output from `top` on. `filter(slot, to)` must fill those rows of the
/// Plane `to` as if every sample were in that slot. It is called once for each step that they have.
template <class Sample>
void write_rows(const SampleRows& rows, int top, int count, const auto& filter) {
  const auto copy_rows = [&](int slot, const Plane& from, int from_top) {
    for (int y = 0; y < count; ++y) {
      copy_slot<Sample>(rows, slot, from.row(from_top + y), rows.output.row(top + y));
    }
  };
  const SampleRows::Slot& leader =
      *std::ranges::find(rows.slots, false, &SampleRows::Slot::copied);
  filter(leader, Plane{rows.output.row(top), rows.output.row_stride, rows.output.row_bytes, count});

  std::vector<std::uint8_t> others;
  for (int index = 0; index < rows.period; ++index) {
    const SampleRows::Slot& slot = rows.slots[index];
    if (slot.copied) {
      copy_rows(index, rows.input, top);
    } else if (slot.step != leader.step) {
      const bool is_filtered = !others.empty();
      others.resize(std::size_t{1} * count * rows.output.row_bytes);
      const Plane plane{others.data(), rows.output.row_bytes, rows.output.row_bytes, count};
      if (!is_filtered) {
        filter(slot, plane);
      }
      copy_rows(index, plane, 0);
    }
  }
}

}  // namespace cudavision::imgproc
