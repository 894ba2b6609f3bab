// SPDX-License-Identifier: LGPL-2.1-or-later
// What both back ends do before they paint.
#include "kernels/draw/draw.h"

namespace cudavision::draw {

void Painter::paint(const Executor& executor, const Image& input, const Image& output,
                    const Overlay& overlay) {
  if (!style_ || !style_->suits(output)) {
    style_.emplace(output);
  }
  const Style& style = *style_;
  overlay.lay_out(canvas_, style);
  map_.lay_out(overlay.fields, overlay.quantity, overlay.range);
  const Surface surface{output, style.black};
  std::visit([&](const auto& processor) { paint_on(processor, input, surface, style); }, executor);
}

}  // namespace cudavision::draw
