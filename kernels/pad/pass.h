// SPDX-License-Identifier: LGPL-2.1-or-later
// The work on one plane, whose rows count as runs of samples whichever channels they belong to.
#pragma once

#include <span>

#include "kernels/core/dispatch.h"
#include "kernels/core/executor.h"
#include "kernels/core/plane.h"
#include "kernels/pad/gain.h"

namespace cudavision::pad {

/// Where the input's rows, or the samples of one row, lie in the output.
struct Span {
  int begin = 0;
  int stored_end = 0;
  /// An odd offset can spread chroma over one block more than it has. The last is then repeated.
  int end = 0;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool covers(int index) const {
    return static_cast<unsigned>(index - begin) < static_cast<unsigned>(end - begin);
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE int source(int index) const {
    return index - begin - (index < stored_end ? 0 : end - stored_end);
  }
};

/// Eight bytes that repeat along each row of the output.
struct Pattern {
  std::uint64_t bytes = 0;

  /// The sample at byte `first` of a row, and bits beyond it.
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned word_at(int first) const {
    return static_cast<unsigned>(bytes >> (first & 7) * 8);
  }

  /// The eight from byte `first` of a row on.
  [[nodiscard]] CUDAVISION_HOST_DEVICE std::uint64_t from(int first) const {
    const int bits = (first & 7) * 8;
    return bytes >> bits | bytes << (-bits & 63);
  }
};

/// `In` and `Out` are the bytes of a sample in the input and the output.
struct Pass {
  Plane from;
  Plane to;
  SampleFormat from_sample;
  SampleFormat to_sample;
  Span rows;
  // These two differ only in packed 4:2:2, and `bright` never begins first or ends last.
  Span bright;  ///< Grey, luma and colours.
  Span other;   ///< Chroma and alpha.
  Pattern is_bright;
  Pattern fill;
  bool amplifies = false;  ///< If not, words are copied.
  Gain gain;

  /// Bits beyond the sample's bytes may be set.
  template <int In, int Out>
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned amplified(unsigned word) const {
    const unsigned value = gain.times<In>(In == 1 ? word : from_sample.decode(word));
    const unsigned max_value = Out == 1 ? 0xFF : to_sample.max_value();
    const unsigned saturated = value < max_value ? value : max_value;
    return Out == 1 ? saturated : to_sample.encode(saturated);
  }

  /// Sample `index` of an output row that shows `source_row`.
  template <int In, int Out>
  [[nodiscard]] CUDAVISION_HOST_DEVICE unsigned word_at(const std::uint8_t* source_row,
                                                        int index) const {
    const bool brightness = (is_bright.word_at(index * Out) & 1) != 0;
    const Span span = brightness ? bright : other;
    // With no branch around it, a GPU has several of these loads in flight.
    const unsigned word = SampleFormat{.bytes = In}.load_word(
        source_row + (span.covers(index) ? span.source(index) * In : 0));
    const unsigned changed = amplified<In, Out>(word);
    const unsigned shown = amplifies && brightness ? changed : word;
    return span.covers(index) ? shown : fill.word_at(index * Out);
  }
};

/// Calls `use.operator()<In, Out>()`.
template <class Use>
void with_sample_sizes(const Pass& pass, const Use& use) {
  with_sample_type(pass.from_sample.bytes, [&]<class In>(In) {
    with_sample_type(pass.to_sample.bytes,
                     [&]<class Out>(Out) { use.template operator()<sizeof(In), sizeof(Out)>(); });
  });
}

/// The passes are those of one picture.
void run(const Cpu& cpu, std::span<const Pass> passes);
#ifdef CUDAVISION_HAVE_CUDA
void run(const Gpu& gpu, std::span<const Pass> passes);
#endif

}  // namespace cudavision::pad
