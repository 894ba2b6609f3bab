// SPDX-License-Identifier: LGPL-2.1-or-later
// Puts the stages together, on either back end.
#include "kernels/label/analysis.h"

#include "kernels/imgproc/staged_region.h"
#include "kernels/label/masks.h"
#include "kernels/label/measuring.h"
#include "kernels/label/selection.h"
#include "kernels/label/workspace.h"

namespace cudavision::label {
namespace {

/// `ids` is a LabelMap or an IdPlane.
void write_picture(const auto& processor, const auto& ids, const Image& input, const Image& output,
                   LabelOutput kind) {
  if (kind == LabelOutput::colors) {
    write_output(processor, ids, ColorWriter(input, output));
  } else if (kind == LabelOutput::labels) {
    write_output(processor, ids, LabelWriter{output});
  }
}

}  // namespace

class Analysis {
 public:
  Findings run(const auto& processor, const Image& input, const Image& output,
               const Parameters& parameters, const Options& options) {
    const Rect& roi = parameters.roi;
    if (roi.width <= 0 || roi.height <= 0) {
      write_picture(processor, LabelMap{}, input, output, parameters.output);
      return {};
    }
    const imgproc::RegionView region = region_.view(processor, {roi, options.region_mask});
    const bool selects = options.region_mask || options.split_depth || options.excludes_border;
    const bool measures = options.measures_shape || options.intensities != nullptr;

    Foreground foreground{{}, parameters.threshold, region};
    if (options.region_mask || options.fills_holes || options.split_depth) {
      foreground.samples = imgproc::intensities(processor, input, samples_);
    }
    Image picture = input;
    Parameters connected = parameters;
    if (options.fills_holes || (options.region_mask && !options.split_depth)) {
      const MaskPlane mask =
          make_mask(processor, foreground, parameters.diagonals, options.fills_holes);
      foreground = Foreground::of(mask);
      picture = mask.image();
      connected.threshold = 0;
    }

    if (!selects && !measures) {
      const Labelling found = find_regions(processor, picture, connected, labelling_, Table::host);
      write_picture(processor, found.map, input, output, parameters.output);
      return {found.regions, roi};
    }

    Parts parts;
    std::span<const Region> regions;
    if (options.split_depth) {
      parts =
          watershed_.split(processor, foreground, parameters.diagonals, *options.split_depth, ids_);
    } else {
      regions = label_plane(processor, picture, connected, parts.plane);
      parts.count = regions.size();
    }
    Findings findings{.roi = roi};
    if (selects) {
      const Selection kept =
          selector_.select(processor, parts, region, parameters.area, options.excludes_border,
                           measures || parameters.output != LabelOutput::none);
      regions = {kept.regions, kept.count};
      findings.on_border =
          kept.count > 0 ? fetch(processor, kept.on_border, kept.count, on_border_) : nullptr;
    }
    if (!regions.empty()) {
      bring_table(processor, parts.plane, regions, parameters.diagonals, options, findings);
    }
    write_picture(processor, parts.plane, input, output, parameters.output);
    return findings;
  }

 private:
  /// Returns the regions, in the processor's memory.
  std::span<const Region> label_plane(const auto& processor, const Image& picture,
                                      Parameters parameters, IdPlane& plane) {
    parameters.output = LabelOutput::labels;
    plane = IdPlane::in(processor, ids_, parameters.roi);
    const Labelling found =
        find_regions(processor, picture, parameters, labelling_, Table::processor);
    write_output(processor, found.map, LabelWriter{plane.image()});
    return found.regions;
  }

  MaskPlane make_mask(const auto& processor, const Foreground& foreground, bool diagonals,
                      bool fills_holes) {
    const imgproc::RegionView& region = foreground.region;
    const Rect& roi = region.roi;
    const auto mask = MaskPlane::in(processor, mask_, roi);
    run_grid_step(processor, roi, light_work, WriteMask{foreground, fills_holes, mask});
    if (fills_holes) {
      // Background passes between two pixels that share a corner only if those are not connected.
      IdPlane background;
      const std::size_t count =
          label_plane(processor, mask.image(), {.roi = roi, .diagonals = !diagonals, .area = {}},
                      background)
              .size();
      auto* const is_open = reserve_zeroed<unsigned>(processor, is_open_, count + 1);
      run_grid_step(processor, roi, light_work, MarkOpenBackground{region, background, is_open});
      run_grid_step(processor, roi, light_work, FillHoles{region, background, is_open, mask});
    }
    return mask;
  }

  /// Measures the regions if asked to, and waits until they are in host memory.
  void bring_table(const auto& processor, const IdPlane& plane, std::span<const Region> regions,
                   bool diagonals, const Options& options, Findings& findings) {
    if (!options.measures_shape && options.intensities == nullptr) {
      findings.regions = {fetch(processor, regions.data(), regions.size(), regions_),
                          regions.size()};
      wait(processor, "label a frame");
      return;
    }
    const imgproc::Samples samples =
        options.intensities != nullptr
            ? imgproc::intensities(processor, *options.intensities, samples_)
            : imgproc::Samples{};
    const MeasureTable table =
        measurer_.measure(processor, plane, regions, diagonals, options.measures_shape, samples);
    findings.regions = {table.regions, regions.size()};
    findings.shapes = table.sums.shapes;
    findings.hulls = table.hulls;
    findings.intensities = table.sums.intensities;
  }

  Workspace labelling_;
  imgproc::StagedRegion region_;
  Watershed watershed_;
  Selector selector_;
  Measurer measurer_;
  Scratch samples_;
  Scratch mask_;
  Scratch ids_;
  Scratch is_open_;
  Scratch regions_;
  Scratch on_border_;
};

Labeller::Labeller() : analysis_(std::make_unique<Analysis>()) {}

Labeller::~Labeller() = default;

Findings Labeller::label(const Executor& executor, const Image& input, const Image& output,
                         const Parameters& parameters, const Options& options) {
  return std::visit(
      [&](const auto& processor) {
        return analysis_->run(processor, input, output, parameters, options);
      },
      executor);
}

}  // namespace cudavision::label
