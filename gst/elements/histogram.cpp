// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudahistogram
 * @title: cudahistogram
 *
 * Reports the histogram of each frame's intensity or of one channel, with its exact minimum,
 * maximum, sum, mean and deviation.
 *
 * ```
 * gst-launch-1.0 videotestsrc ! cudahistogram bins=64 location=levels.csv ! cudadraw ! \
 *     autovideosink
 * ```
 */
#include "gst/base/element.h"
#include "gst/base/warnings.h"
#include "gst/properties/region.h"
#include "kernels/histogram/histogrammer.h"

namespace cudavision {
namespace {

enum class Counted { intensity, r, g, b, u, v };

GType channel_type() {
  return enum_type<Counted>("GstCudaVisionHistogramChannel",
                            {{Counted::intensity, "intensity", "Grey, luma, or the luma of RGB"},
                             {Counted::r, "r", "Red, of RGB"},
                             {Counted::g, "g", "Green, of RGB"},
                             {Counted::b, "b", "Blue, of RGB"},
                             {Counted::u, "u", "The blue difference, of YUV"},
                             {Counted::v, "v", "The red difference, of YUV"}});
}

const char* name_of(Counted channel) {
  auto* const values = static_cast<GEnumClass*>(g_type_class_peek(channel_type()));
  return g_enum_get_value(values, static_cast<int>(channel))->value_nick;
}

/// The picture whose intensities are the values to count.
Image picture_of(Counted channel, const Image& input) {
  if (channel == Counted::intensity) {
    return input;
  }
  const bool is_color = channel <= Counted::b;
  const int index = static_cast<int>(channel) - (is_color ? 1 : 3);
  if (index >= input.channel_count ||
      input.channels[index].role != (is_color ? Role::color : Role::chroma)) {
    throw Error(Error::Kind::settings, std::string("channel=") + name_of(channel) + " needs " +
                                           (is_color ? "RGB" : "YUV") +
                                           " video. Put videoconvert and such caps upstream");
  }
  return histogram::as_grey(input.channels[index]);
}

/// The samples of a channel that belong to some pixel of a region, worked out when either changes.
class SampleCache {
 public:
  const imgproc::Region& samples_of(const imgproc::Region& pixels, const Channel& channel) {
    const Size subsampling{channel.subsampling_x, channel.subsampling_y};
    if (pixels != pixels_ || subsampling != subsampling_) {
      samples_ = imgproc::subsampled(pixels, subsampling.width, subsampling.height);
      pixels_ = pixels;
      subsampling_ = subsampling;
    }
    return samples_;
  }

 private:
  imgproc::Region pixels_;
  Size subsampling_;
  imgproc::Region samples_;
};

void check_range(double min, double max, const char* unit) {
  if (max <= min) {
    throw Error(Error::Kind::settings,
                adopt(g_strdup_printf("max (%g) is not above min (%g)%s", max, min, unit)).get());
  }
}

class Histogram {
 public:
  static constexpr ElementMetadata metadata{
      .name = "cudahistogram",
      .type_name = "GstCudaVisionHistogram",
      .long_name = "CUDA histogram",
      .classification = "Filter/Analyzer/Video/Hardware",
      .description = "Reports each frame's histogram, minimum, maximum, sum, mean and deviation",
  };

  struct Settings {
    static constexpr double all_values = -1;

    int bins = 256;
    double min = 0;
    double max = all_values;
    Counted channel = Counted::intensity;
    Roi roi;
    RegionPolygons region;
    RegionImage region_image;

    static Properties properties() {
      using histogram::max_values;
      return {
          number(&Settings::bins, 1, max_values, {"bins", "Bins", "How many equal bins there are"}),
          number(&Settings::min, 0, G_MAXUINT16,
                 {"min", "Minimum", "The level at which the first bin starts"}),
          number(&Settings::max, all_values, max_values,
                 {"max", "Maximum",
                  "The level at which the last bin ends (-1 = one above the largest value)"}),
          choice(&Settings::channel, channel_type(), {"channel", "Channel", "What is counted"}),
          roi_property(&Settings::roi),
          region_property(&Settings::region),
          region_image_property(&Settings::region_image),
      };
    }
  };

  static Plan plan(const Settings& settings) {
    if (settings.max != Settings::all_values) {
      check_range(settings.min, settings.max, "");
    }
    return {.output = passthrough};
  }

  static constexpr ResultKind kind = ResultKind::histogram;

  static std::vector<Column> columns(const Settings& settings) {
    using enum Column::Type;
    std::vector<Column> all{{"pixels", integer}, {"min", integer}, {"max", integer},
                            {"sum", real},       {"mean", real},   {"stddev", real}};
    for (int bin = 0; bin < settings.bins; ++bin) {
      all.push_back({"bin_" + std::to_string(bin), integer});
    }
    return all;
  }

  void process(const Settings& settings, const Frame& frame, Results& results) {
    const Image picture = picture_of(settings.channel, frame.input);
    high_min_.check(frame, "min", settings.min);
    const histogram::Binning binning = binning_of(settings, frame);
    gst_structure_set(results.fields(), "channel", G_TYPE_STRING, name_of(settings.channel),
                      "range-min", G_TYPE_DOUBLE, binning.low / binning.parts, "range-max",
                      G_TYPE_DOUBLE, binning.high / binning.parts, nullptr);

    Cells cells = results.set_rows(1);
    const std::span<double> bins = cells.take_last(settings.bins);
    const Rect roi = frame.region(settings.roi);
    const imgproc::Region& region =
        regions_.tight_region(roi, settings.region, settings.region_image, frame.size);
    outside_.warn_if(region.roi.width == 0, frame,
                     roi.width == 0 ? "The roi is outside the frame, so nothing is counted"
                                    : "No pixel of the frame is inside the roi and the region, so "
                                      "nothing is counted");
    if (region.roi.width == 0) {
      cells.put(0, NAN, NAN, 0, NAN, NAN);
      std::ranges::fill(bins, 0);
      return;
    }
    const imgproc::Region& samples = samples_.samples_of(region, picture.channels[0]);
    histogrammer_.start(frame.executor, picture, samples.roi, binning, samples.mask);
    const histogram::Statistics found = histogrammer_.finish(frame.executor, bins);
    cells.put(found.pixels, found.min, found.max, found.sum, found.mean, found.deviation);
  }

 private:
  static histogram::Binning binning_of(const Settings& settings, const Frame& frame) {
    const double largest = frame.input.channels[0].sample.max_value();
    const double parts = (1 << frame.level_bits) - 1;
    const double low = settings.min * largest;
    const double high =
        settings.max == Settings::all_values ? (largest + 1) * parts : settings.max * largest;
    check_range(low / parts, high / parts, ", as stored values");
    return {settings.bins, low, high, parts};
  }

  histogram::Histogrammer histogrammer_;
  RegionCache regions_;
  SampleCache samples_;
  WarnOnce outside_;
  LevelWarning high_min_;
};

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(histogram, cudavision::register_element<cudavision::Histogram>);
