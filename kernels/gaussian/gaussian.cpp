// SPDX-License-Identifier: LGPL-2.1-or-later
// Chooses the planes to filter, and their weights.
#include "kernels/gaussian/gaussian.h"

#include "kernels/core/copy.h"
#include "kernels/gaussian/pass.h"
#include "kernels/imgproc/samples.h"

namespace cudavision::gaussian {
namespace {

/// Red, green and blue all move by the detail of their intensity, so that edges get no fringes.
void sharpen_colors(const auto& processor, const Image& input, const Image& output,
                    const Parameters& parameters, Workspace& workspace) {
  const imgproc::Samples samples = imgproc::intensities(processor, input, workspace.intensities);
  const Image grey = samples.image(input.channels[0].sample.depth);

  const int stride = round_up(samples.width, 4) * static_cast<int>(sizeof(float));
  const Plane detail{
      workspace.detail.reserve<std::uint8_t>(processor, std::size_t{1} * stride * samples.height),
      stride, stride, samples.height};
  run(processor, {imgproc::planes_of(grey, grey, is_alpha), parameters, detail}, workspace);
  for (const SampleRows& rows : imgproc::planes_of(input, output, is_alpha)) {
    add_detail(processor, rows, detail);
  }
}

void filter_on(const auto& processor, const Image& input, const Image& output,
               const Parameters& parameters, Workspace& workspace) {
  const bool sharpens = parameters.sharpen > 0;
  const auto is_copied = [&](const Channel& channel) {
    return is_alpha(channel) || (sharpens && channel.role == Role::chroma);
  };
  if (parameters.sigma == 0) {
    copy_image(processor, input, output);
  } else if (sharpens && input.is_rgb()) {
    sharpen_colors(processor, input, output, parameters, workspace);
  } else {
    run(processor, {imgproc::planes_of(input, output, is_copied), parameters, {}}, workspace);
  }
}

}  // namespace

std::vector<double> weights_for(double sigma, int subsampling) {
  std::vector<double> weights;
  double total = 0;
  for (int distance = 0; distance <= radius_for(sigma, subsampling); ++distance) {
    const double sigmas = distance * subsampling / sigma;
    weights.push_back(std::exp(-sigmas * sigmas / 2));
    total += (distance == 0 ? 1 : 2) * weights.back();
  }
  for (double& weight : weights) {
    weight /= total;
  }
  return weights;
}

void filter(const Executor& executor, const Image& input, const Image& output,
            const Parameters& parameters, Workspace& workspace) {
  std::visit(
      [&](const auto& processor) { filter_on(processor, input, output, parameters, workspace); },
      executor);
}

}  // namespace cudavision::gaussian
