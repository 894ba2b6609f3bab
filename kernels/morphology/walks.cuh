// SPDX-License-Identifier: LGPL-2.1-or-later
// The ways in which a warp takes a stencil's maximum over rows in shared memory. See program.h.
#pragma once

#include "kernels/morphology/row.cuh"

namespace cudavision::morphology {

inline constexpr int strip_rows_per_warp = 4;

/// One lane's part of the rows in shared memory.
template <int Bytes>
struct SharedRows {
  static constexpr int row_vectors = warp_size * Bytes;

  uint4* first;

  [[nodiscard]] __device__ SharedRows from(int row) const { return {first + row * row_vectors}; }

  [[nodiscard]] __device__ Packed<Bytes> load(int row) const {
    Packed<Bytes> packed;
    packed.load(from(row).first, Bytes, warp_size);
    return packed;
  }

  __device__ Row operator[](int row) const { return load(row).unpacked(); }

  __device__ void store(int row, const Packed<Bytes>& packed) const {
    packed.store(from(row).first, Bytes, warp_size);
  }
};

using Rows = Row[strip_rows_per_warp];

/// Each column[i] takes in `length` rows from row i on.
template <int Bytes>
__device__ void add_rows(Rows& column, SharedRows<Bytes> rows, int length) {
  static_assert(strip_rows_per_warp == 4);
  if (length <= 2) {
#pragma unroll 1
    for (int row = 0; row < length; ++row) {
#pragma unroll
      for (int i = 0; i < strip_rows_per_warp; ++i) {
        column[i] = larger(column[i], rows[row + i]);
      }
    }
    return;
  }
  // The rows from 3 to length - 1 serve all four, and are read once.
  Row common = length % 2 == 0 ? rows[length - 1] : Row{};
#pragma unroll 2
  for (int row = 3; row + 1 < length; row += 2) {
    common = larger(common, rows[row], rows[row + 1]);
  }
  const Row upper = larger(common, rows[1], rows[2]);
  const Row lower = larger(common, rows[length], rows[length + 1]);
  column[0] = larger(column[0], upper, rows[0]);
  column[1] = larger(column[1], upper, rows[length]);
  column[2] = larger(column[2], lower, rows[2]);
  column[3] = larger(column[3], lower, rows[length + 2]);
}

/// Each column takes in its two neighbours, which saves reading all but the outermost rows.
__device__ inline void grow(Rows& column, Row above, const Row& below) {
#pragma unroll
  for (int i = 0; i < strip_rows_per_warp; ++i) {
    const Row own = column[i];
    column[i] = larger(above, own, i + 1 < strip_rows_per_warp ? column[i + 1] : below);
    above = own;
  }
}

/// Replaces each row of `result` by `next(i)`, `count` times.
__device__ void repeat(int count, Rows& result, const auto& next) {
#pragma unroll 1
  for (; count > 0; --count) {
#pragma unroll
    for (int i = 0; i < strip_rows_per_warp; ++i) {
      result[i] = next(i);
    }
  }
}

/// Instructions as the kernel sees them. A switch over opcodes would be neater than their fixed
/// order of parts, but has the compiler copy every register at each one.
struct Code {
  const Instruction* instructions;
  int begin;
  int end;
  int skew;
  int height;
};

template <int Bytes>
__device__ void walk_leftwards(const Code& code, SharedRows<Bytes> rows, Rows& result) {
  // In a single loop, clearing would cost each instruction a selection for every word.
#pragma unroll 1
  for (int next = code.begin; next < code.end;) {
    Rows column;
#pragma unroll 1
    do {
      const Instruction step = code.instructions[next++];
      const SharedRows<Bytes> run = rows.from(step.top);
      if (step.length == 2) {
        repeat(1, column, [&](int i) { return larger(column[i], run[i], run[i + 1]); });
      } else {
        add_rows(column, run, step.length);
      }
      repeat(step.moves, result, [&](int i) { return larger(column[i], shifted<1>(result[i])); });
    } while (next < code.end && !code.instructions[next].clear);
  }
  repeat(code.skew, result, [&](int i) { return shifted<-1>(result[i]); });
}

__device__ inline Row moved_inwards(const Row& result, const Row& column) {
  return larger(column, shifted<1>(result), shifted<-1>(result));
}

__device__ inline void jump(const Instruction& step, Rows& result) {
  repeat(step.threes, result, [&](int i) { return widened<3>(result[i]); });
  repeat(step.eights, result, [&](int i) { return widened<8>(result[i]); });
#pragma unroll 1
  for (int done = 0; done < step.lanes;) {
    const int lanes = min(step.lanes - done, 2 * done + 1);
    repeat(1, result, [&](int i) { return widened_by_lanes(result[i], lanes); });
    done += lanes;
  }
}

__device__ inline void widen_one_side(int skew, Rows& result) {
  repeat(skew, result, [&](int i) { return larger(result[i], shifted<1>(result[i])); });
  repeat(-skew, result, [&](int i) { return larger(result[i], shifted<-1>(result[i])); });
}

template <int Bytes>
__device__ void walk_inwards(const Code& code, SharedRows<Bytes> rows, Rows& result) {
  Rows column;
#pragma unroll 1
  for (int next = code.begin; next < code.end; ++next) {
    const Instruction step = code.instructions[next];
    add_rows(column, rows.from(step.top), step.growth > 0 ? 0 : step.length);
#pragma unroll 1
    for (int n = 1; n <= step.growth; ++n) {
      grow(column, rows[step.top - n], rows[step.top + step.length + strip_rows_per_warp - 2 + n]);
    }
    repeat(step.moves, result, [&](int i) { return moved_inwards(result[i], column[i]); });
    jump(step, result);
  }
  widen_one_side(code.skew, result);
}

/// A box has one kind of column, so the result can start as that.
template <int Bytes>
__device__ void walk_box(const Code& code, SharedRows<Bytes> rows, Rows& result) {
  const Instruction step = code.instructions[code.begin];
  add_rows(result, rows, step.length);
  repeat(step.moves - 1, result, [&](int i) { return widened<1>(result[i]); });
  jump(step, result);
  widen_one_side(code.skew, result);
}

/// Unrolled, a walk takes half the instructions, since no value has to end in its old register.
template <int Bytes, int Radius = max_unrolled_radius>
__device__ void walk_disc(const Code& code, SharedRows<Bytes> rows, Rows& result) {
  if constexpr (Radius > 1) {
    if (code.height < 2 * Radius + 1) {
      walk_disc<Bytes, Radius - 1>(code, rows, result);
      return;
    }
  }
  Rows column;
#pragma unroll
  for (int i = 0; i < strip_rows_per_warp; ++i) {
    result[i] = column[i] = rows[Radius + i];
  }
#pragma unroll
  for (int x = Radius - 1; x >= 0; --x) {
#pragma unroll
    for (int y = 1; y <= Radius; ++y) {
      if (x * x + y * y <= Radius * Radius && (x + 1) * (x + 1) + y * y > Radius * Radius) {
        grow(column, rows[Radius - y], rows[Radius + strip_rows_per_warp - 1 + y]);
      }
    }
#pragma unroll
    for (int i = 0; i < strip_rows_per_warp; ++i) {
      result[i] = moved_inwards(result[i], column[i]);
    }
  }
}

// Earlier GPUs need several instructions for a maximum, and run out of registers when unrolled.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
inline constexpr bool unroll_discs = false;
#else
inline constexpr bool unroll_discs = true;
#endif

/// `result` starts as zero.
template <Walk Kind, int Bytes>
__device__ void walk(const Code& code, SharedRows<Bytes> rows, Rows& result) {
  if constexpr (Kind == Walk::leftwards) {
    walk_leftwards(code, rows, result);
  } else if constexpr (Kind == Walk::box) {
    walk_box(code, rows, result);
  } else if constexpr (Kind == Walk::disc && unroll_discs) {
    walk_disc(code, rows, result);
  } else {
    walk_inwards(code, rows, result);
  }
}

}  // namespace cudavision::morphology
