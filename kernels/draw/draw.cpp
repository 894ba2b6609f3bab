// SPDX-License-Identifier: LGPL-2.1-or-later
#include "kernels/draw/draw.h"

namespace cudavision::draw {

void Painter::paint(const Executor& executor, const Image& input, const Image& output,
                    const Overlay& overlay) {
  overlay.lay_out(canvas_, output);
  tiling_.sort(canvas_.primitives(), output.width(), output.height());
  map_.build(overlay.fields, overlay.quantity, overlay.range, output);
  const Surface surface{output, ink_for(output, {})};
  std::visit([&](const auto& processor) { paint_on(processor, input, surface); }, executor);
}

}  // namespace cudavision::draw
