// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudadenoise
 * @title: cudadenoise
 *
 * Removes noise over time and space. It follows motion, and measures the noise itself.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! cudadenoise ! autovideosink
 * ```
 */
#include "kernels/denoise/denoise.h"

#include "gst/base/element.h"
#include "gst/base/warnings.h"
#include "kernels/core/copy.h"

namespace cudavision {
namespace {

struct Denoise {
  static constexpr ElementMetadata metadata{
      .name = "cudadenoise",
      .type_name = "GstCudaVisionDenoise",
      .long_name = "CUDA denoiser",
      .classification = "Filter/Effect/Video/Hardware",
      .description = "Removes noise over time and space, following motion",
  };

  struct Settings {
    double noise = -1;
    double strength = 1;
    int lookahead = 0;
    double measured_noise = 0;

    static Properties properties() {
      return {
          number(&Settings::noise, -1, G_MAXUINT16,
                 {"noise", "Noise",
                  "The standard deviation of the noise, as a level (-1 = measure it)"}),
          number(&Settings::strength, 0, denoise::max_strength,
                 {"strength", "Strength", "Multiplies the noise that is assumed"}),
          number(&Settings::lookahead, 0, denoise::max_lookahead,
                 {"lookahead", "Lookahead", "How many later frames help, which delays the output"}),
          readout(&Settings::measured_noise,
                  {"measured-noise", "Measured noise",
                   "The standard deviation of the noise in the input, as a level"}),
      };
    }
  };

  static Plan plan(const Settings& settings) {
    return {.lookahead = {.frames = settings.lookahead}};
  }

  void look_ahead(const Settings& settings, const Frame& frame) {
    // A new lookahead ends the clip too, but then the frames do follow on.
    const bool follows_on = settings.lookahead != lookahead_ && !frame.has_new_caps &&
                            !GST_BUFFER_IS_DISCONT(frame.buffer) && !denoiser_.has_waiting_frames();
    if (std::exchange(clip_ended_, false) && !follows_on) {
      denoiser_.reset();
    }
    lookahead_ = settings.lookahead;
    denoiser_.push(frame.executor, frame.input);
  }

  void process(const Settings& settings, const Frame& frame) {
    if (settings.lookahead == 0) {
      look_ahead(settings, frame);
    }
    high_noise_.check(frame, "noise", settings.noise);
    const double per_level = frame.stored(1);
    denoiser_.pop(frame.executor, frame.output,
                  {.noise = settings.noise * per_level, .strength = settings.strength});
    if (frame.input.channel_count == Image::max_channels) {
      std::visit(
          [&](const auto& processor) {
            copy_channel(processor, frame.input.channels[3], frame.output.channels[3]);
          },
          frame.executor);
    }
    measured_noise_ = denoiser_.measured_noise() / per_level;
  }

  void end_clip() { clip_ended_ = true; }
  void reset() { denoiser_.reset(); }
  void publish(Settings& settings) const { settings.measured_noise = measured_noise_; }

 private:
  denoise::Denoiser denoiser_;
  LevelWarning high_noise_;
  int lookahead_ = 0;  ///< Of the last frame.
  bool clip_ended_ = false;
  double measured_noise_ = 0;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(denoise, cudavision::register_element<cudavision::Denoise>);
