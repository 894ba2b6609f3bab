// SPDX-License-Identifier: LGPL-2.1-or-later
// From counts to tables: the arithmetic that the two back ends share.
#pragma once

#include "kernels/core/minmax.h"
#include "kernels/equalize/equalize.h"

namespace cudavision::equalize {

/// Exact if both ends are the same, so that flat stays flat.
CUDAVISION_HOST_DEVICE inline float mix(float from, float to, float share) {
  return from + (to - from) * share;
}

/// Makes a table for each tile: the output level of each stored value, not yet rounded.
struct TableJob {
  Method method = Method::clahe;
  int tiles = 1;  ///< In all.
  unsigned bins = 0;
  unsigned pixels = 0;  ///< Of a tile.
  unsigned black = 0;
  unsigned white = 0;
  unsigned clip = 0;      ///< The most that a level may count, for CLAHE.
  unsigned low_rank = 0;  ///< How many pixels come before the one that becomes black.
  unsigned high_rank = 0;
  float new_share = 1;  ///< At 1, the tables need not hold anything yet.
  const std::uint32_t* counts = nullptr;
  float* tables = nullptr;

  [[nodiscard]] CUDAVISION_HOST_DEVICE bool smooths() const { return new_share < 1; }
};

/// The straight line from black at 0 to white at `whole`. It gives 256ths of a level, rounded down:
/// a float holds those exactly, and they round to the same level as the true quotient.
class Ramp {
 public:
  CUDAVISION_HOST_DEVICE Ramp(const TableJob& job, unsigned whole)
      : start_(job.black << 8),
        slope_(whole > 0 ? ((std::uint64_t{job.white - job.black} << 48) + whole - 1) / whole : 0) {
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE float at(unsigned part) const {
    return static_cast<float>(static_cast<int>(start_ + (part * slope_ >> 40))) / 256;
  }

 private:
  unsigned start_;
  std::uint64_t slope_;
};

/// The pixels of the two ranks.
struct Ends {
  unsigned low_value;
  unsigned through_low;  ///< How many pixels are no brighter than that.
  unsigned high_value;

  /// Takes note of a value that the pixels from rank `before` up to `through` have.
  CUDAVISION_HOST_DEVICE void note(const TableJob& job, unsigned value, unsigned before,
                                   unsigned through) {
    if (before <= job.low_rank && job.low_rank < through) {
      low_value = value;
      through_low = through;
    }
    if (before <= job.high_rank && job.high_rank < through) {
      high_value = value;
    }
  }
};

/// A ramp over the values for a stretch, and over the running counts for equalisation.
class FrameCurve {
 public:
  CUDAVISION_HOST_DEVICE FrameCurve(const TableJob& job, const Ends& ends)
      : by_value_(job.method == Method::stretch),
        black_(job.black),
        white_(job.white),
        from_(by_value_ ? ends.low_value : ends.through_low),
        to_(by_value_ ? ends.high_value : job.pixels),
        ramp_(job, to_ - from_) {}

  [[nodiscard]] CUDAVISION_HOST_DEVICE float at(unsigned value, unsigned through) const {
    return from_ == to_ ? static_cast<float>(clamp_to(value, black_, white_))
                        : ramp_.at(clamp_to(by_value_ ? value : through, from_, to_) - from_);
  }

 private:
  bool by_value_;
  unsigned black_;
  unsigned white_;
  unsigned from_;
  unsigned to_;
  Ramp ramp_;
};

/// The clipped count of a value strictly between black and white, or else 0.
CUDAVISION_HOST_DEVICE inline unsigned inner_count(const TableJob& job, unsigned value,
                                                   unsigned count) {
  return value > job.black && value < job.white ? min_of(count, job.clip) : 0;
}

/// Values beyond black and white count as those.
struct TileSums {
  unsigned black = 0;
  unsigned inner = 0;
  unsigned white = 0;

  CUDAVISION_HOST_DEVICE void add(const TableJob& job, unsigned value, unsigned count) {
    black += value <= job.black ? count : 0;
    inner += inner_count(job, value, count);
    white += value >= job.white ? count : 0;
  }
};

/// A ramp over the running clipped counts. What was clipped is dealt out to all levels, and the
/// remainder one by one at equal steps from black, as OpenCV does.
class TileCurve {
 public:
  CUDAVISION_HOST_DEVICE TileCurve(const TableJob& job, const TileSums& sums)
      : black_(job.black),
        white_(job.white),
        at_black_(min_of(sums.black, job.clip)),
        ramp_(job, job.pixels) {
    const unsigned levels = white_ - black_ + 1;
    const unsigned excess = job.pixels - at_black_ - sums.inner - min_of(sums.white, job.clip);
    for_each_ = excess / levels;
    remainder_ = excess % levels;
    per_step_ = remainder_ > 0 ? 0xFFFFFFFFU / (levels / remainder_) : 0;
  }

  [[nodiscard]] CUDAVISION_HOST_DEVICE float at(unsigned value, unsigned inner_through) const {
    const unsigned level = clamp_to(value, black_, white_) - black_;
    // level / step, which is exact for numbers of 16 bits.
    const auto steps = static_cast<unsigned>((std::uint64_t{level} * per_step_ + level) >> 32);
    const unsigned dealt = for_each_ * (level + 1) + min_of(steps + 1, remainder_);
    const float below_white = ramp_.at(at_black_ + inner_through + dealt);
    return value < white_ ? below_white : static_cast<float>(white_);
  }

 private:
  unsigned black_;
  unsigned white_;
  unsigned at_black_;
  unsigned for_each_ = 0;
  unsigned remainder_ = 0;
  unsigned per_step_ = 0;
  Ramp ramp_;
};

void make_tables(const Cpu& cpu, const TableJob& job);

#ifdef CUDAVISION_HAVE_CUDA
void make_tables(const Gpu& gpu, const TableJob& job);
#endif

}  // namespace cudavision::equalize
