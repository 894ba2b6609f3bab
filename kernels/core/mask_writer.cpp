// SPDX-License-Identifier: LGPL-2.1-or-later
// Writes a mask on the CPU by rows.
#include "kernels/core/mask_writer.h"

#include "kernels/core/dispatch.h"

namespace cudavision {
namespace {

/// Planar rows get a loop of their own, which compilers vectorise.
template <class Word>
void store_row(const Channel& channel, int y, const auto word_at) {
  std::uint8_t* const row = channel.row(y);
  const auto store_all = [row, word_at, width = std::size_t(channel.width)](std::size_t stride) {
    for (std::size_t x = 0; x < width; ++x) {
      const auto word = static_cast<Word>(word_at(x));
      std::memcpy(row + x * stride, &word, sizeof word);
    }
  };
  if (channel.pixel_stride == sizeof(Word)) {
    store_all(sizeof(Word));
  } else {
    store_all(channel.pixel_stride);
  }
}

template <class Word>
void write_channel(const MaskWriter& mask, int c, int y, const std::uint8_t* on) {
  const Channel& channel = mask.output.channels[c];
  const auto off_word = static_cast<Word>(mask.off_words[c]);
  const auto change = static_cast<Word>(mask.on_words[c] ^ off_word);
  if (channel.role == Role::alpha) {
    const Channel& alpha = mask.input.channels[c];
    store_row<Word>(channel, y, [row = alpha.row(y), stride = alpha.pixel_stride](std::size_t x) {
      return SampleFormat{.bytes = sizeof(Word)}.load_word(row + x * stride);
    });
  } else if (channel.role != Role::chroma) {
    store_row<Word>(channel, y, [=](std::size_t x) { return off_word ^ (change & -on[x]); });
  } else if (y % channel.subsampling_y == 0) {
    store_row<Word>(channel, y / channel.subsampling_y, [=](std::size_t) { return off_word; });
  }
}

}  // namespace

void MaskWriter::write_row(int y, std::span<const std::uint8_t> on) const {
  for (int c = 0; c < output.channel_count; ++c) {
    with_sample_type(output.channels[c].sample.bytes,
                     [&]<class Word>(Word) { write_channel<Word>(*this, c, y, on.data()); });
  }
}

}  // namespace cudavision
