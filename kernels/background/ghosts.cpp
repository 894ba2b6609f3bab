// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/background/ghosts.h"

#include <utility>
#include <vector>

#include "kernels/background/ghost_steps.h"
#include "kernels/core/steps.h"

namespace cudavision::background {

void sum_over_blobs(const Cpu& /*cpu*/, const CellGrid& grid) {
  std::vector<int> flooded;
  for (int root = 0; root < grid.count(); ++root) {
    if (grid.cells[root].kind != Cell::Kind::still || std::cmp_not_equal(grid.roots[root], root)) {
      continue;
    }
    flooded.assign(1, root);
    while (!flooded.empty()) {
      const int cell = flooded.back();
      flooded.pop_back();
      grid.cells[root].blob_evidence += grid.cells[cell].evidence;
      for (int n = 0; n < 9; ++n) {
        const int column = cell % grid.columns + n % 3 - 1;
        const int row = cell / grid.columns + n / 3 - 1;
        const int next = row * grid.columns + column;
        if (grid.is(Cell::Kind::still, column, row) && std::cmp_greater(grid.roots[next], root)) {
          grid.roots[next] = root;
          flooded.push_back(next);
        }
      }
    }
  }
}

void GhostFinder::expire_ghosts(const Executor& executor, const Image& input, const Pass& pass,
                                const Stillness& stillness) {
  constexpr int least_cell_size = 4;
  constexpr int most_cells_across = 512;
  const int cell_size = std::max(
      least_cell_size, divide_up(std::max(input.width(), input.height()), most_cells_across));
  const int columns = divide_up(input.width(), cell_size);
  const int rows = divide_up(input.height(), cell_size);
  const int count = columns * rows;
  const double work = 30.0 * cell_size * cell_size;
  std::visit(
      [&](const auto& processor) {
        const CellGrid grid{cells_.reserve<Cell>(processor, count),
                            roots_.reserve<unsigned>(processor, count), columns, rows};
        const GhostJob job{input, pass, stillness, grid, cell_size};
        run_step(processor, count, work, SurveyCell{job});
        run_step(processor, count, 16 * work, WeighOutline{job});
        sum_over_blobs(processor, grid);
        run_step(processor, count, work, ExpireGhost{job});
      },
      executor);
}

}  // namespace cudavision::background
