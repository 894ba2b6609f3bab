// SPDX-License-Identifier: LGPL-2.1-or-later
// One launch writes every plane. A thread writes a piece: 16 aligned bytes of the output.
#include "kernels/core/launch.cuh"
#include "kernels/pad/pass.h"

namespace cudavision::pad {
namespace {

constexpr int piece_bytes = sizeof(uint4);
constexpr int piece_words = 4;
// A warp is narrow and tall, so that few warps meet an edge.
constexpr int warp_pieces = 8;
constexpr int block_rows = warp_size / warp_pieces;
constexpr int block_warps = 8;
constexpr int block_threads = block_warps * warp_size;
constexpr int block_pieces = warp_pieces * block_warps;

struct Job {
  Pass passes[Image::max_channels];
  int first_blocks[Image::max_channels] = {};  ///< The planes lie one under another in the grid.
};

struct Row {
  const std::uint8_t* source;  ///< Any of the input's rows, unless this one shows it.
  std::uint8_t* target;
  bool shows_input;
};

template <int Count>
struct Words {
  unsigned at[Count];
};
using Piece = Words<piece_words>;

__device__ int misalignment(const std::uint8_t* address) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % piece_bytes);
}

/// Whether the aligned loads that hold `Count` words from byte `first` on stay within the row.
template <int Count>
__device__ bool can_load(const std::uint8_t* row, int row_bytes, int first) {
  const int skipped = misalignment(row + first);
  return first >= skipped && first + 4 * Count + (-skipped & (piece_bytes - 1)) <= row_bytes;
}

template <int Count>
__device__ Words<Count> load(const std::uint8_t* address) {
  const int skipped = misalignment(address);
  unsigned window[Count + piece_words];
#pragma unroll
  for (int i = 0; i <= Count; i += piece_words) {
    const uint4 loaded = i < Count || skipped > 0
                             ? __ldg(reinterpret_cast<const uint4*>(address - skipped + 4 * i))
                             : uint4{};
    window[i] = loaded.x;
    window[i + 1] = loaded.y;
    window[i + 2] = loaded.z;
    window[i + 3] = loaded.w;
  }
  // Registers cannot be indexed, so the window slides by two words, one word and then bytes.
#pragma unroll
  for (int i = 0; i < Count + 2; ++i) {
    window[i] = (skipped & 8) != 0 ? window[i + 2] : window[i];
  }
#pragma unroll
  for (int i = 0; i < Count + 1; ++i) {
    window[i] = (skipped & 4) != 0 ? window[i + 1] : window[i];
  }
  Words<Count> words;
#pragma unroll
  for (int i = 0; i < Count; ++i) {
    words.at[i] = __funnelshift_r(window[i], window[i + 1], skipped * 8);
  }
  return words;
}

__device__ Piece piece_of(const Pattern& pattern, int first) {
  const std::uint64_t bytes = pattern.from(first);
  const auto low = static_cast<unsigned>(bytes);
  const auto high = static_cast<unsigned>(bytes >> 32);
  return {{low, high, low, high}};
}

template <int In, int Out, int Count>
__device__ Piece amplified(const Pass& pass, const Words<Count>& words) {
  const auto sample = [&](int i) {
    const int byte = i * In % 4;
    const int selector = In == 1 ? 0x4440 + byte : 0x4410 + 0x11 * byte;
    return pass.amplified<In, Out>(__byte_perm(words.at[i * In / 4], 0, selector));
  };
  Piece piece;
#pragma unroll
  for (int i = 0; i < piece_words; ++i) {
    if constexpr (Out == 1) {
      piece.at[i] = sample(4 * i) + (sample(4 * i + 1) << 8) + (sample(4 * i + 2) << 16) +
                    (sample(4 * i + 3) << 24);
    } else {
      piece.at[i] = __byte_perm(sample(2 * i), sample(2 * i + 1), 0x5410);
    }
  }
  return piece;
}

/// Takes `piece` where the output has grey, luma or a colour, and `other` elsewhere.
__device__ Piece blended(const Pass& pass, int byte, Piece piece, const Piece& other) {
  const Piece mask = piece_of(pass.is_bright, byte);
#pragma unroll
  for (int i = 0; i < piece_words; ++i) {
    piece.at[i] = (piece.at[i] & mask.at[i]) | (other.at[i] & ~mask.at[i]);
  }
  return piece;
}

__device__ void store(std::uint8_t* target, const Piece& piece) {
  *reinterpret_cast<uint4*>(target) = {piece.at[0], piece.at[1], piece.at[2], piece.at[3]};
}

/// Returns false, having written nothing, unless the whole piece can be loaded from `source`.
template <int In, int Out>
__device__ bool copy_piece(const Pass& pass, const std::uint8_t* source, std::uint8_t* target,
                           int byte) {
  constexpr int count = (In > Out ? 2 : 1) * piece_words;
  const int first = (byte / Out - pass.bright.begin) * In;
  const bool other_apart = In == 1 && Out == 1 && pass.other.begin != pass.bright.begin;
  if (!can_load<count>(source, pass.from.row_bytes, first) ||
      (other_apart && !can_load<count>(source, pass.from.row_bytes, byte - pass.other.begin))) {
    return false;
  }
  const Words<count> words = load<count>(source + first);
  if constexpr (In != Out) {
    store(target, amplified<In, Out>(pass, words));
  } else if (pass.amplifies || other_apart) {
    const Piece bright = amplified<In, Out>(pass, words);
    const Piece other = other_apart ? load<count>(source + (byte - pass.other.begin)) : words;
    store(target, blended(pass, byte, bright, other));
  } else {
    store(target, words);
  }
  return true;
}

/// Returns false, having written nothing, for a piece at an edge of the input or the output.
template <int In, int Out>
__device__ bool write_piece(const Pass& pass, const Row& row, int byte) {
  if (byte < 0 || byte + piece_bytes > pass.to.row_bytes) {
    return byte >= pass.to.row_bytes;
  }
  const int end = (byte + piece_bytes) / Out;
  if (!row.shows_input || byte / Out >= pass.other.end || end <= pass.other.begin) {
    store(row.target + byte, piece_of(pass.fill, byte));
    return true;
  }
  // Packed 4:2:2 of odd width has room for one more luma, which is not part of the picture.
  return end <= pass.bright.end && copy_piece<In, Out>(pass, row.source, row.target + byte, byte);
}

/// Writes the samples of two bytes, as far as they lie in the row.
template <int In, int Out>
__device__ void write_pair(const Pass& pass, const Row& row, int byte) {
  unsigned words[2 / Out];
#pragma unroll
  for (int i = 0; i < 2 / Out; ++i) {
    const unsigned shown = pass.word_at<In, Out>(row.source, byte / Out + i);
    words[i] = row.shows_input ? shown : pass.fill.word_at(byte + i);
  }
#pragma unroll
  for (int i = 0; i < 2 / Out; ++i) {
    if (byte + i >= 0 && byte + i < pass.to.row_bytes) {
      SampleFormat{.bytes = Out}.store_word(row.target + byte + i, words[i]);
    }
  }
}

template <int In, int Out>
__global__ void __launch_bounds__(block_threads) place_pieces(const __grid_constant__ Job job) {
  const int block = blockIdx.y;
  int plane = 0;
#pragma unroll
  for (int p = 1; p < Image::max_channels; ++p) {
    plane = block >= job.first_blocks[p] ? p : plane;
  }
  const Pass& pass = job.passes[plane];
  const int y = (block - job.first_blocks[plane]) * block_rows + threadIdx.y;
  const bool shows_input = pass.rows.covers(y);
  const Row row{pass.from.row(shows_input ? pass.rows.source(y) : 0),
                pass.to.row(min(y, pass.to.rows - 1)), shows_input};
  const int warp = blockIdx.x * block_warps + threadIdx.z;
  const int start = warp * warp_pieces * piece_bytes - misalignment(row.target);
  const int lane = threadIdx.x;
  const bool done =
      y >= pass.to.rows || write_piece<In, Out>(pass, row, start + lane * piece_bytes);

  // A warp's threads in one row share each piece that is left.
  static_assert(piece_bytes == 2 * warp_pieces);
  for (unsigned left = __ballot_sync(whole_warp, !done) >> threadIdx.y * warp_pieces & 0xFF;
       left != 0; left &= left - 1) {
    write_pair<In, Out>(pass, row, start + (__ffs(left) - 1) * piece_bytes + 2 * lane);
  }
}

}  // namespace

void run(const Gpu& gpu, std::span<const Pass> passes) {
  Job job;
  int pieces = 0;
  int blocks = 0;
  for (std::size_t p = 0; p < Image::max_channels; ++p) {
    job.first_blocks[p] = blocks;
    if (p < passes.size()) {
      job.passes[p] = passes[p];
      const Plane& to = passes[p].to;
      const int before_row = to.is_aligned(piece_bytes) ? 0 : piece_bytes - 1;
      pieces = std::max(pieces, divide_up(before_row + to.row_bytes, piece_bytes));
      blocks += divide_up(to.rows, block_rows);
    }
  }
  const LaunchShape shape{dim3(divide_up(pieces, block_pieces), blocks),
                          dim3(warp_pieces, block_rows, block_warps)};
  with_sample_sizes(passes[0],
                    [&]<int In, int Out>() { launch(gpu, place_pieces<In, Out>, shape, job); });
}

}  // namespace cudavision::pad
