// SPDX-License-Identifier: LGPL-2.1-or-later
// Finds the regions, and then writes the output picture, on either back end.
#include "kernels/label/label.h"

#include "kernels/label/workspace.h"

namespace cudavision::label {

Labeller::Labeller() : workspace_(std::make_unique<Workspace>()) {}

Labeller::~Labeller() = default;

std::span<const Region> Labeller::label(const Executor& executor, const Image& input,
                                        const Image& output, const Parameters& parameters) {
  return std::visit(
      [&](const auto& processor) {
        const bool has_pixels = parameters.roi.width > 0 && parameters.roi.height > 0;
        const Labelling found =
            has_pixels ? find_regions(processor, input, parameters, *workspace_) : Labelling{};
        if (parameters.output == LabelOutput::colors) {
          write_output(processor, found.map, ColorWriter(input, output));
        } else if (parameters.output == LabelOutput::labels) {
          write_output(processor, found.map, LabelWriter{output});
        }
        return found.regions;
      },
      executor);
}

}  // namespace cudavision::label
