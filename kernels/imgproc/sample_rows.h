// SPDX-License-Identifier: LGPL-2.1-or-later
// A plane of memory as rows of samples, whichever channels they belong to. A filter that finds a
// sample's neighbours a few samples away works on NV12, RGB or YUY2 as it lies.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <vector>

#include "kernels/core/plane.h"

namespace cudavision::imgproc {

/// The same plane of an input and an output. Its rows repeat a pattern of `period` slots.
struct SampleRows {
  static constexpr int max_period = 4;

  struct Slot {
    int step = 1;   ///< Samples from one of its channel's to the next.
    int first = 0;  ///< Its channel's first sample in a row.
    int last = 0;
    int subsampling_x = 1;
    bool copied = false;  ///< Its channel passes unchanged. Never so with a period of 3.
  };

  Plane input;
  Plane output;
  SampleFormat sample;
  int subsampling_y = 1;
  int period = 1;
  Slot slots[max_period];
  unsigned copied_bits[2] = {};  ///< In every eight bytes, those of copied slots.

  [[nodiscard]] CUDAVISION_HOST_DEVICE int width() const { return input.row_bytes / sample.bytes; }
  [[nodiscard]] CUDAVISION_HOST_DEVICE int height() const { return input.rows; }

  /// `x` may be negative.
  [[nodiscard]] CUDAVISION_HOST_DEVICE const Slot& slot_at(int x) const {
    const int index = x % period;
    return slots[index < 0 ? index + period : index];
  }

  /// The sample that stands for `x` when borders replicate. It may differ within the last period
  /// too: YUY2 of an odd width has a luma there that is not part of the picture.
  [[nodiscard]] CUDAVISION_HOST_DEVICE int nearest(int x) const {
    const Slot& slot = slot_at(x);
    return x < slot.first ? slot.first : x > slot.last ? slot.last : x;
  }

  /// In eight bytes as they lie in memory, the bits of some slots.
  [[nodiscard]] std::uint64_t bits_of(const auto& is_chosen) const {
    std::array<std::uint8_t, 8> bytes{};
    for (int byte = 0; byte < 8; ++byte) {
      bytes[byte] = is_chosen(slot_at(byte / sample.bytes)) ? UINT8_MAX : 0;
    }
    return std::bit_cast<std::uint64_t>(bytes);
  }

  /// The bits of a word that count, once its bytes are in the machine's order.
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned value_bits() const {
    return sample.max_value() << sample.shift;
  }
};

/// The plane that channel `index` leads.
SampleRows rows_of(const Image& input, const Image& output, int index, const auto& is_copied) {
  const Channel& leader = input.channels[index];
  const int bytes = leader.sample.bytes;
  const std::span<const Channel> all(input.channels, input.channel_count);
  std::vector<Channel> channels;
  std::ranges::copy_if(all, std::back_inserter(channels), [&](const Channel& channel) {
    return &channel == &leader || (is_interleaved(leader) && is_interleaved(channel));
  });

  SampleRows rows;
  rows.input = plane_of(input, index);
  rows.output = plane_of(output, index);
  rows.sample = leader.sample;
  rows.subsampling_y = leader.subsampling_y;
  rows.period = std::ranges::max(channels, {}, &Channel::pixel_stride).pixel_stride / bytes;
  for (const Channel& channel : channels) {
    const int step = channel.pixel_stride / bytes;
    const int first = static_cast<int>(channel.data - rows.input.data) / bytes;
    for (int x = first; x < rows.period; x += step) {
      rows.slots[x] = {step, first, first + (channel.width - 1) * step, channel.subsampling_x,
                       is_copied(channel)};
    }
  }
  const std::uint64_t copied = rows.bits_of([](const auto& slot) { return slot.copied; });
  std::memcpy(rows.copied_bits, &copied, sizeof copied);
  return rows;
}

/// Each plane of a picture. The first is the largest.
std::vector<SampleRows> planes_of(const Image& input, const Image& output, const auto& is_copied) {
  std::vector<SampleRows> planes;
  for (int c = 0; c < input.channel_count; ++c) {
    if (leads_plane(input, c)) {
      planes.push_back(rows_of(input, output, c, is_copied));
    }
  }
  return planes;
}

}  // namespace cudavision::imgproc
