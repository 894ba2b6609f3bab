// SPDX-License-Identifier: LGPL-2.1-or-later
// Labels strips in parallel, and joins them on one thread.
#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "kernels/core/parallel.h"
#include "kernels/core/rows.h"
#include "kernels/label/workspace.h"

namespace cudavision::label {
namespace {

unsigned find_root(unsigned* parents, unsigned node) {
  while (parents[node] != node) {
    node = parents[node] = parents[parents[node]];
  }
  return node;
}

void unite(unsigned* parents, unsigned one, unsigned other) {
  one = find_root(parents, one);
  other = find_root(parents, other);
  parents[std::max(one, other)] = std::min(one, other);
}

/// Calls `join(run above, run below)` for the runs of two rows that touch.
void for_each_contact(const Word* above, const Word* below, int words, bool diagonals,
                      const auto& join) {
  for (int w = 0; w < words; ++w) {
    for (unsigned bits = contacts(above[w], below[w], diagonals); bits != 0; bits &= bits - 1) {
      join(above[w].run_at(lowest_bit(bits)), below[w].run_at(lowest_bit(bits)));
    }
  }
}

/// Calls `use(run, x, length)` for the part of each run that lies in a word which starts at `x`.
void for_each_run(const Word& word, int x, const auto& use) {
  unsigned run = word.runs_before - (word.carry & word.bits);
  for (unsigned rest = word.bits; rest != 0; ++run) {
    const unsigned bits = take_run(rest);
    const int first = std::countr_zero(bits);
    use(run, x + first, word_bits - std::countl_zero(bits) - first);
  }
}

/// 32 bytes of 0 or 1 as bits.
unsigned pack(const std::uint8_t* flags) {
  unsigned bits = 0;
  for (int first = 0; first < word_bits; first += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, flags + first, sizeof eight);
    // The product has the lowest bit of each byte in its top byte.
    bits |= static_cast<unsigned>(eight * 0x0102040810204080 >> 56) << first;
  }
  return bits;
}

/// Fills the strip's words, and returns how many runs it has.
unsigned read_strip(const Image& input, unsigned threshold, const LabelMap& map, int strip) {
  const Strips& strips = map.strips;
  std::vector<std::uint16_t> values(input.width());
  std::vector<std::uint8_t> flags(static_cast<std::size_t>(strips.words_per_row()) * word_bits);
  const auto level = static_cast<std::uint16_t>(std::min(threshold, 0xFFFFU));
  Word* word = map.words_of(strip);
  unsigned runs = 0;
  for (int row = 0; row < strips.rows_in(strip); ++row) {
    read_intensities(input, strips.top(strip) + row, values);
    const auto first = values.begin() + strips.roi.x;
    std::transform(first, first + strips.roi.width, flags.begin() + strips.roi.x - strips.left(),
                   [level](std::uint16_t value) { return value > level; });
    unsigned carry = 0;
    for (std::size_t x = 0; x < flags.size(); x += word_bits, ++word) {
      *word = {pack(&flags[x]), carry, runs};
      carry = word->bits >> (word_bits - 1);
      runs += count_bits(word->starts());
    }
  }
  return runs;
}

/// Fills the strip's words and run_pieces, and returns its pieces.
std::vector<PieceSums> label_strip(const Image& input, const Parameters& parameters,
                                   const LabelMap& map, int strip) {
  const Strips& strips = map.strips;
  std::vector<unsigned> parents(read_strip(input, parameters.threshold, map, strip));
  std::iota(parents.begin(), parents.end(), 0U);
  for (int row = 1; row < strips.rows_in(strip); ++row) {
    for_each_contact(map.words_of(strip, row - 1), map.words_of(strip, row), strips.words_per_row(),
                     parameters.diagonals,
                     [&](unsigned above, unsigned below) { unite(parents.data(), above, below); });
  }

  std::uint16_t* const run_pieces = map.run_pieces_of(strip);
  unsigned piece_count = 0;
  for (unsigned run = 0; run < parents.size(); ++run) {
    run_pieces[run] = parents[run] == run ? piece_count++ : run_pieces[parents[run]];
  }

  std::vector<PieceSums> pieces(piece_count);
  for (int row = 0; row < strips.rows_in(strip); ++row) {
    const unsigned y = strips.top(strip) + row;
    const Word* const words = map.words_of(strip, row);
    for (int w = 0, count = strips.words_per_row(); w < count; ++w) {
      for_each_run(words[w], strips.left() + w * word_bits,
                   [&](unsigned run, unsigned x, unsigned length) {
                     const unsigned right = x + length - 1;
                     pieces[run_pieces[run]].add(
                         PieceSums{(x + right) * length / 2, y * length, length, x, y, right, y});
                   });
    }
  }
  return pieces;
}

void join_seams(const LabelMap& map, bool diagonals) {
  for (int strip = 1; strip < map.strips.count(); ++strip) {
    for_each_contact(map.words_of(strip, -1), map.words_of(strip), map.strips.words_per_row(),
                     diagonals, [&](unsigned above, unsigned below) {
                       unite(map.parents, map.piece_of(strip - 1, above),
                             map.piece_of(strip, below));
                     });
  }
}

/// Writes those of row `y` that are not 0.
void read_ids(const LabelMap& map, int y, unsigned* ids) {
  const Strips& strips = map.strips;
  if (const int row = y - strips.roi.y; row >= 0 && row < strips.roi.height) {
    const Word* const words = map.words_of(0, row);
    for (int w = 0, count = strips.words_per_row(); w < count; ++w) {
      for_each_run(words[w], strips.left() + w * word_bits, [&](unsigned run, int x, int length) {
        std::fill_n(&ids[x], length, map.id_of(row / strips.rows, run));
      });
    }
  }
}

void read_ids(const IdPlane& plane, int y, unsigned* ids) {
  if (const Rect& roi = plane.roi; y >= roi.y && y < roi.y + roi.height) {
    std::copy_n(&plane(roi.x, y), roi.width, ids + roi.x);
  }
}

}  // namespace

Labelling find_regions(const Cpu& cpu, const Image& input, const Parameters& parameters,
                       Workspace& workspace, Table /*table*/) {
  const Rect& roi = parameters.roi;
  const Strips strips{roi, std::min(roi.height, Strips::max_runs / divide_up(roi.width, 2))};
  const std::size_t strip_count = strips.count();
  LabelMap map{strips};
  map.words = workspace.words.reserve<Word>(cpu, strip_count * strips.word_capacity());
  map.run_pieces =
      workspace.run_pieces.reserve<std::uint16_t>(cpu, strip_count * strips.run_capacity());

  std::vector<std::vector<PieceSums>> pieces(strip_count);
  parallel_for(strips.count(), 1, [&](int begin, int end) {
    for (int strip = begin; strip < end; ++strip) {
      pieces[strip] = label_strip(input, parameters, map, strip);
    }
  });

  for (const std::vector<PieceSums>& of_strip : pieces) {
    map.piece_capacity = std::max<unsigned>(map.piece_capacity, of_strip.size());
  }
  const unsigned all_pieces = map.first_piece(strips.count());
  map.parents = workspace.parents.reserve<unsigned>(cpu, all_pieces);
  map.ids = workspace.ids.reserve<unsigned>(cpu, all_pieces);
  std::iota(map.parents, map.parents + all_pieces, 0U);
  join_seams(map, parameters.diagonals);

  // Until the area limits have been applied, `ids` holds indices into `sums`.
  auto* const sums = workspace.sums.reserve<RegionSums>(cpu, all_pieces);
  std::vector<unsigned> roots;
  for (int strip = 0; strip < strips.count(); ++strip) {
    for (unsigned piece = map.first_piece(strip); const PieceSums& own : pieces[strip]) {
      const unsigned root = map.parents[piece] = map.parents[map.parents[piece]];
      if (root == piece++) {
        map.ids[root] = roots.size();
        sums[roots.size()] = {};
        roots.push_back(root);
      }
      sums[map.ids[root]].add(own);
    }
  }

  auto* const regions = workspace.regions.reserve<Region>(cpu, roots.size());
  unsigned count = 0;
  for (const unsigned root : roots) {
    const RegionSums& whole = sums[map.ids[root]];
    map.ids[root] = 0;
    if (parameters.area.admit(whole.area)) {
      regions[count] = whole.region();
      map.ids[root] = ++count;
    }
  }
  return {{regions, count}, map};
}

template <class Ids, class Writer>
void write_output(const Cpu& /*cpu*/, const Ids& ids, const Writer& writer) {
  parallel_for(writer.output.height(), rows_per_task(writer.output), [&](int begin, int end) {
    // A copy of its own, which the compiler knows that the picture does not overlap.
    const auto own_writer = writer;
    std::vector<unsigned> row(writer.output.width());
    for (int y = begin; y < end; ++y) {
      std::ranges::fill(row, 0);
      read_ids(ids, y, row.data());
      for (int pass = 0; pass < own_writer.passes(); ++pass) {
        for (int x = 0; const unsigned id : row) {
          own_writer.write(pass, x++, y, id);
        }
      }
    }
  });
}

template void write_output(const Cpu&, const LabelMap&, const ColorWriter&);
template void write_output(const Cpu&, const LabelMap&, const LabelWriter&);
template void write_output(const Cpu&, const IdPlane&, const ColorWriter&);
template void write_output(const Cpu&, const IdPlane&, const LabelWriter&);

}  // namespace cudavision::label
