// SPDX-License-Identifier: LGPL-2.1-or-later
// Reads and writes SampleRows on the CPU, in loops that compilers vectorise.
#pragma once

#include <cstring>

#include "kernels/imgproc/sample_rows.h"

namespace cudavision::imgproc {

/// Reads and writes values that are still shifted as they are stored, so that the arithmetic stays
/// as narrow as a sample.
template <class Sample, bool Swapped>
struct SampleCodec {
  Sample value_bits;

  [[nodiscard]] Sample load(const std::uint8_t* row, std::ptrdiff_t x) const {
    Sample word = 0;
    std::memcpy(&word, row + x * std::ptrdiff_t{sizeof word}, sizeof word);
    return sizeof word == 1 ? word : in_order(word) & value_bits;
  }

  static void store(std::uint8_t* row, std::ptrdiff_t x, Sample value) {
    const Sample word = in_order(value);
    std::memcpy(row + x * std::ptrdiff_t{sizeof word}, &word, sizeof word);
  }

  static Sample in_order(Sample word) { return Swapped ? word << 8 | word >> 8 : word; }
};

/// Calls `use` with the codec that suits `rows`.
void with_codec(const SampleRows& rows, const auto& use) {
  const auto bits = static_cast<std::uint16_t>(rows.value_bits());
  if (rows.sample.bytes == 1) {
    use(SampleCodec<std::uint8_t, false>{UINT8_MAX});
  } else if (rows.sample.swapped) {
    use(SampleCodec<std::uint16_t, true>{bits});
  } else {
    use(SampleCodec<std::uint16_t, false>{bits});
  }
}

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

/// Copies between rows the bits that are set in `bits`, which stand for every eight bytes.
inline void copy_bits(std::uint64_t bits, const std::uint8_t* from, std::uint8_t* to, int bytes) {
  const auto copy = [=](std::ptrdiff_t at, std::size_t count) {
    std::uint64_t source = 0;
    std::uint64_t target = 0;
    std::memcpy(&source, from + at, count);
    std::memcpy(&target, to + at, count);
    target = (source & bits) | (target & ~bits);
    std::memcpy(to + at, &target, count);
  };
  const int whole = bytes / 8 * 8;
  for (std::ptrdiff_t at = 0; at < whole; at += 8) {
    copy(at, 8);
  }
  copy(whole, bytes - whole);
}

/// Writes `count` rows of the output from `top` on. `filter(slot, to)` must fill the Plane `to`
/// with those rows, as if every sample were in that slot. It is called once for each step that they
/// have, and only YUY2 and its kin have two.
void write_rows(const SampleRows& rows, int top, int count, const auto& filter) {
  using Slot = SampleRows::Slot;
  const int bytes = rows.output.row_bytes;
  const auto copy_slots = [&](const auto& is_chosen, const Plane& from, int from_top) {
    const std::uint64_t bits = rows.bits_of(is_chosen);
    for (int y = 0; y < count && bits != 0; ++y) {
      copy_bits(bits, from.row(from_top + y), rows.output.row(top + y), bytes);
    }
  };
  const std::span slots(rows.slots, rows.period);
  const Slot& leader = *std::ranges::min_element(slots, {}, &Slot::copied);
  if (!leader.copied) {
    filter(leader, Plane{rows.output.row(top), rows.output.row_stride, bytes, count});
  }

  const auto is_other = [&](const Slot& slot) { return !slot.copied && slot.step != leader.step; };
  if (const auto other = std::ranges::find_if(slots, is_other); other != slots.end()) {
    std::vector<std::uint8_t> filtered(std::size_t{1} * count * bytes);
    const Plane plane{filtered.data(), bytes, bytes, count};
    filter(*other, plane);
    copy_slots(is_other, plane, 0);
  }
  copy_slots([](const Slot& slot) { return slot.copied; }, rows.input, top);
}

}  // namespace cudavision::imgproc
