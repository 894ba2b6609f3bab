// SPDX-License-Identifier: LGPL-2.1-or-later
// The first kernel: each block takes a strip from pixels to measured pieces, in shared memory.
// Most loops turn once or twice, so unrolling them would only add code to fetch.
#pragma once

#include "kernels/core/collectives.cuh"
#include "kernels/core/quads.cuh"
#include "kernels/imgproc/union_find.cuh"
#include "kernels/label/job.cuh"

namespace cudavision::label {

using imgproc::UnionFind;

inline constexpr int strip_threads = 1024;

class StripBlock {
 public:
  using Scan = FixedBlockScan<strip_threads>;

  /// Shared memory holds this, the words, a parent for each run, and spare room for batches.
  struct alignas(16) Header {
    Scan::TempStorage scan;
    unsigned regions;
  };

  /// Enough for a strip full of runs, whose pieces are then measured a few hundred at a time.
  static std::size_t shared_bytes(const Strips& strips) {
    constexpr int min_sums = 512;
    return sizeof(Header) + strips.word_capacity() * sizeof(Word) +
           strips.run_capacity() * sizeof(unsigned) + min_sums * sizeof(PieceSums);
  }

  __device__ StripBlock(const Job& job, Header* shared, unsigned shared_bytes)
      : job_(job),
        strips_(job.map.strips),
        row_words_(strips_.words_per_row()),
        word_count_(row_words_ * strips_.rows_in(strip())),
        header_(*shared),
        words_(reinterpret_cast<Word*>(shared + 1)),
        parents_(reinterpret_cast<unsigned*>(words_ + word_count_)),
        // NOLINTNEXTLINE(bugprone-sizeof-expression): it turns bytes into words.
        end_(reinterpret_cast<unsigned*>(shared) + shared_bytes / sizeof(unsigned)) {}

  /// Fills the words' bits, a byte for each thread and step.
  template <int Stride>
  __device__ void read_pixels(const QuadReader<Stride>& reader) const {
    constexpr int in_flight = Stride == 1 ? 8 : Stride == 2 ? 4 : 2;
    constexpr int byte_bits = 2 * quad_size;
    constexpr int word_bytes = word_bits / byte_bits;
    const int row_bytes = row_words_ * word_bytes;
    const int byte_count = word_count_ * word_bytes;
    const unsigned reciprocal = ~0U / row_bytes + 1;
    const int last_quad = (reader.width() - 1) & -quad_size;
    const Rect& roi = strips_.roi;
    for (int first = thread(); first < byte_count; first += in_flight * strip_threads) {
      // No branch and no store comes between the loads, so that they are in flight together.
      unsigned bytes[in_flight];
#pragma unroll
      for (int n = 0; n < in_flight; ++n) {
        const int index = min(first + n * strip_threads, byte_count - 1);
        const int row = __umulhi(index, reciprocal);
        const int x = strips_.left() + (index - row * row_bytes) * byte_bits;
        bytes[n] = 0;
#pragma unroll
        for (int offset = 0; offset < byte_bits; offset += quad_size) {
          const Quad quad = reader.read(min(x + offset, last_quad), strips_.top(strip()) + row);
#pragma unroll
          for (int i = 0; i < quad_size; ++i) {
            bytes[n] |= quad.values[i] > job_.parameters.threshold ? 1U << (offset + i) : 0;
          }
        }
      }
#pragma unroll
      for (int n = 0; n < in_flight; ++n) {
        if (const int index = first + n * strip_threads; index < byte_count) {
          reinterpret_cast<std::uint8_t*>(&words_[index / word_bytes].bits)[index % word_bytes] =
              bytes[n];
        }
      }
    }
    __syncthreads();
#pragma unroll 1
    for (int row = thread(); row < strips_.rows_in(strip()); row += strip_threads) {
      words_[row * row_words_].bits &= ~0U << roi.x % word_bits;
      words_[(row + 1) * row_words_ - 1].bits &= ~0U >> (-(roi.x + roi.width) & (word_bits - 1));
    }
    __syncthreads();
  }

  /// Completes the words.
  __device__ void number_runs() {
    const int share = divide_up(word_count_, strip_threads);
    const int begin = min(thread() * share, word_count_);
    const int end = min(begin + share, word_count_);
    const int first_column = begin % row_words_;
    const unsigned first_carry = begin > 0 ? words_[begin - 1].bits >> (word_bits - 1) : 0;
    const auto walk = [&](unsigned runs, auto use) {
      unsigned carry = first_carry;
#pragma unroll 1
      for (int w = begin, column = first_column; w < end; ++w) {
        const Word word{words_[w].bits, column > 0 ? carry : 0, runs};
        use(w, word);
        runs += __popc(word.starts());
        carry = word.bits >> (word_bits - 1);
        column = column + 1 < row_words_ ? column + 1 : 0;
      }
      return runs;
    };
    unsigned runs_before = 0;
    Scan(header_.scan).ExclusiveSum(walk(0, [](int, Word) {}), runs_before, run_count_);
    walk(runs_before, [&](int w, Word word) { words_[w] = word; });
    __syncthreads();
  }

  /// Makes each run a child of the first run of its piece.
  __device__ void join_runs() const {
    // Most contacts are where the lower run starts. It has only one such, so no atomics are needed.
    unsigned own_merges = 0;
    for (int w = thread(); w < word_count_; w += strip_threads) {
      const Word word = words_[w];
      const Word above = w >= row_words_ ? words_[w - row_words_] : Word{};
      const unsigned touching = contacts(above, word, job_.parameters.diagonals);
      own_merges += __popc(touching & ~word.starts());
      unsigned run = word.runs_before;
      for (unsigned starts = word.starts(); starts != 0; starts &= starts - 1, ++run) {
        const unsigned bit = lowest_bit(starts);
        parents_[run] = (touching & bit) != 0 ? above.run_at(bit) : run;
      }
    }
    // The others crowd where the picture has texture, so they are listed and dealt out evenly.
    unsigned merges_before = 0;
    unsigned merges = 0;
    Scan(header_.scan).ExclusiveSum(own_merges, merges_before, merges);
    __syncthreads();
    const auto [pairs, room] = spare<unsigned>();
    for (unsigned first = 0; first < merges; first += room) {
      list_merges(merges_before - first, pairs, room);
      __syncthreads();
      const unsigned count = min(room, merges - first);
      for (unsigned i = thread(); i - lane() < count; i += strip_threads) {
        if (i < count) {
          UnionFind(parents_).unite(pairs[i] >> 16, pairs[i] & 0xFFFF);
        }
        __syncwarp();
      }
      __syncthreads();
    }
    for (unsigned run = thread(); run < run_count_; run += strip_threads) {
      UnionFind(parents_).flatten(run);
    }
    __syncthreads();
  }

  /// Replaces each root's parent by its piece's number, marked.
  __device__ void number_pieces() {
    // Odd, so that the lanes of a warp use different banks.
    const unsigned share = divide_up(run_count_, strip_threads) | 1;
    const unsigned begin = thread() * share;
    const unsigned end = min(begin + share, run_count_);
    unsigned roots = 0;
#pragma unroll 1
    for (unsigned run = begin; run < end; ++run) {
      roots += parents_[run] == run ? 1 : 0;
    }
    unsigned piece = 0;
    Scan(header_.scan).ExclusiveSum(roots, piece, piece_count_);
#pragma unroll 1
    for (unsigned run = begin; run < end; ++run) {
      if (parents_[run] == run) {
        parents_[run] = piece_mark | piece++;
      }
    }
    if (thread() == 0) {
      header_.regions = 0;
    }
    __syncthreads();
  }

  /// The seams need the first row and the last. An output picture needs all.
  __device__ void write_runs() const {
    if (job_.parameters.output != LabelOutput::none || word_count_ <= 2 * row_words_) {
      write_runs(0, word_count_);
    } else {
      write_runs(0, row_words_);
      write_runs(word_count_ - row_words_, word_count_);
    }
  }

  __device__ void write_pieces() const {
    const auto [sums, room] = spare<PieceSums>();
    const unsigned kept = min(piece_count_, job_.map.piece_capacity);
    for (unsigned first = 0; first < kept; first += room) {
      const unsigned count = min(room, kept - first);
#pragma unroll 1
      for (unsigned i = thread(); i < count; i += strip_threads) {
        sums[i] = {};
      }
      __syncthreads();
      measure(first, count, sums);
      __syncthreads();
#pragma unroll 1
      for (unsigned i = thread(); i < count; i += strip_threads) {
        const unsigned piece = job_.map.first_piece(strip()) + first + i;
        RegionSums wide;
        wide.add(sums[i]);
        job_.sums[piece] = wide;
        job_.map.parents[piece] = piece;
        if (job_.parameters.area.admit(wide.area)) {
          atomicAdd(&header_.regions, 1);
        }
      }
    }
    __syncthreads();
    if (thread() == 0) {
      job_.counts[strip()] = {piece_count_, header_.regions};
    }
  }

 private:
  static constexpr unsigned piece_mark = 1U << 31;

  __device__ static int thread() { return threadIdx.x; }
  __device__ static int lane() { return threadIdx.x % warp_size; }
  __device__ static int strip() { return blockIdx.x; }

  template <class T>
  struct Batch {
    T* items;
    unsigned room;
  };

  /// The shared memory that this strip's runs leave free.
  template <class T>
  [[nodiscard]] __device__ Batch<T> spare() const {
    constexpr unsigned bytes = sizeof(T);
    constexpr unsigned size = bytes / sizeof(unsigned);
    unsigned* const begin = parents_ + run_count_;
    return {reinterpret_cast<T*>(begin), static_cast<unsigned>(end_ - begin) / size};
  }

  /// Lists this thread's pairs of runs from `index` on, as far as they fall within the batch.
  __device__ void list_merges(unsigned index, unsigned* pairs, unsigned room) const {
    for (int w = thread(); w < word_count_; w += strip_threads) {
      const Word word = words_[w];
      const Word above = w >= row_words_ ? words_[w - row_words_] : Word{};
      for (unsigned rest = contacts(above, word, job_.parameters.diagonals) & ~word.starts();
           rest != 0; rest &= rest - 1, ++index) {
        if (index < room) {
          pairs[index] = above.run_at(lowest_bit(rest)) << 16 | word.run_at(lowest_bit(rest));
        }
      }
    }
  }

  [[nodiscard]] __device__ unsigned piece_of(unsigned run) const {
    const unsigned entry = parents_[run];
    return (entry >= piece_mark ? entry : parents_[entry]) - piece_mark;
  }

  __device__ void write_runs(int first_word, int end_word) const {
#pragma unroll 1
    for (int w = first_word + thread(); w < end_word; w += strip_threads) {
      job_.map.words_of(strip())[w] = words_[w];
    }
    const unsigned end = end_word < word_count_ ? words_[end_word].runs_before : run_count_;
#pragma unroll 1
    for (unsigned run = words_[first_word].runs_before + thread(); run < end;
         run += strip_threads) {
      job_.map.run_pieces_of(strip())[run] = piece_of(run);
    }
  }

  /// Adds up the `count` pieces from `first`.
  __device__ void measure(unsigned first, unsigned count, PieceSums* sums) const {
    for (int w = thread(); w - lane() < word_count_; w += strip_threads) {
      const Word word = w < word_count_ ? words_[w] : Word{};
      const int row = w / row_words_;
      const unsigned x = strips_.left() + (w - row * row_words_) * word_bits;
      const unsigned y = strips_.top(strip()) + row;
      // The lowest piece, which tends to be the largest, is held back for the warp to combine.
      unsigned held = count;
      unsigned held_bits = 0;
      unsigned run = word.runs_before - (word.carry & word.bits);
      for (unsigned rest = word.bits; rest != 0; ++run) {
        const unsigned bits = take_run(rest);
        const unsigned piece = piece_of(run) - first;
        const unsigned other = max(piece, held);
        const unsigned other_bits = piece < held ? held_bits : bits;
        if (piece != held && other < count) {
          add_atomically(sums[other], sums_of(other_bits, x, y));
        }
        held_bits = piece < held ? bits : piece == held ? held_bits | bits : held_bits;
        held = min(piece, held);
      }
      PieceSums own = held < count ? sums_of(held_bits, x, y) : PieceSums{};
      combine_in_warp(held, own);
      if (own.area > 0) {
        add_atomically(sums[held], own);
      }
    }
  }

  const Job& job_;
  const Strips& strips_;
  int row_words_;
  int word_count_;
  Header& header_;
  Word* words_;
  unsigned* parents_;
  unsigned* end_;
  unsigned run_count_ = 0;
  unsigned piece_count_ = 0;
};

template <int Stride>
__global__ void __launch_bounds__(strip_threads, 1)
    label_strips(const QuadReader<Stride> reader, const Job job, const unsigned shared_bytes) {
  extern __shared__ uint4 shared[];
  StripBlock block(job, reinterpret_cast<StripBlock::Header*>(shared), shared_bytes);
  block.read_pixels(reader);
  block.number_runs();
  block.join_runs();
  block.number_pieces();
  block.write_runs();
  block.write_pieces();
}

}  // namespace cudavision::label
