// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/video/image_file.h"

#include <dlfcn.h>
#include <magick/api.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <future>
#include <mutex>
#include <string_view>

#include "gst/util/read_file.h"
#include "gst/video/caps.h"

namespace cudavision {
namespace {

static_assert(QuantumDepth >= 16, "GraphicsMagick must be built for 16 bits a sample");

constexpr int largest_file_mib = 4096;

using MagickImage = std::unique_ptr<::Image, ReleaseWith<DestroyImageList>>;

/// GraphicsMagick leaves its handlers in libtiff, where they abort on the application's own errors.
class TiffHandlerGuard {
 public:
  TiffHandlerGuard() : old_{exchange(0, nullptr), exchange(1, nullptr)} {}
  ~TiffHandlerGuard() {
    exchange(0, old_[0]);
    exchange(1, old_[1]);
  }
  TiffHandlerGuard(const TiffHandlerGuard&) = delete;
  TiffHandlerGuard& operator=(const TiffHandlerGuard&) = delete;

 private:
  using Handler = void (*)();

  static Handler exchange(int which, Handler handler) {
    void* const setter =
        dlsym(RTLD_DEFAULT, which == 0 ? "TIFFSetErrorHandler" : "TIFFSetWarningHandler");
    return setter != nullptr ? reinterpret_cast<Handler (*)(Handler)>(setter)(handler) : nullptr;
  }

  static inline std::mutex mutex;

  std::lock_guard<std::mutex> lock_{mutex};
  std::array<Handler, 2> old_;
};

/// The work on one file. Methods throw unreadable().
class Reader {
 public:
  explicit Reader(const std::string& path)
      : path_(path), bytes_(read_file(path, largest_file_mib)) {
    // The application's signal handlers must stay.
    [[maybe_unused]] static const MagickPassFail initialised =
        InitializeMagickEx(nullptr, MAGICK_OPT_NO_SIGNAL_HANDER, nullptr);
    GetExceptionInfo(&problem_);
  }
  ~Reader() { DestroyExceptionInfo(&problem_); }
  Reader(const Reader&) = delete;
  Reader& operator=(const Reader&) = delete;

  MagickImage decode() {
    const TiffHandlerGuard guard;
    const std::unique_ptr<ImageInfo, ReleaseWith<DestroyImageInfo>> request(
        CloneImageInfo(nullptr));
    choose_format(*request);
    request->subrange = 1;
    // A small file can decode to gigabytes.
    const MagickImage header =
        checked(PingBlob(request.get(), bytes_.data(), bytes_.size(), &problem_));
    if (std::max(header->columns, header->rows) > max_frame_side) {
      fail("it is larger than " + std::to_string(max_frame_side) + " pixels on a side");
    }
    if (header->depth > 16) {
      fail("it has more than 16 bits a sample");
    }
    MagickImage image =
        checked(BlobToImage(request.get(), bytes_.data(), bytes_.size(), &problem_));
    apply_color_key(*image);
    if (image->orientation > TopLeftOrientation) {
      image = checked(AutoOrientImage(image.get(), image->orientation, &problem_));
    }
    if (!IsRGBCompatibleColorspace(image->colorspace) &&
        TransformColorspace(image.get(), RGBColorspace) != MagickPass) {
      fail("its colours cannot be converted to RGB");
    }
    return image;
  }

  [[noreturn]] void fail(const std::string& cause) const { throw unreadable(path_, cause); }

 private:
  /// Others are scripts or documents, for which the library would run programs.
  void choose_format(ImageInfo& request) {
    constexpr std::array<std::string_view, 10> wanted = {"PNG", "JPEG", "BMP", "TIFF", "BIGTIFF",
                                                         "GIF", "WEBP", "PBM", "PGM",  "PPM"};
    GetMagickFileFormat(reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size(),
                        request.magick, sizeof request.magick, &problem_);
    if (std::ranges::count(wanted, request.magick) == 0) {
      fail("it is not a PNG, JPEG, BMP or TIFF picture");
    }
  }

  /// GraphicsMagick 1.3.40 takes the transparent colour of an 8-bit RGB PNG for one of 16 bits.
  void apply_color_key(::Image& image) const {
    using namespace std::string_view_literals;
    constexpr std::size_t depth_and_type = 24;
    const std::size_t chunk = bytes_.find("\0\0\0\6tRNS"sv);
    if (g_str_equal(image.magick, "PNG") && bytes_.substr(depth_and_type, 2) == "\x08\x02" &&
        chunk < bytes_.find("IDAT")) {
      const auto part = [&](int index) {
        return ScaleCharToQuantum(static_cast<guchar>(bytes_.at(chunk + 9 + 2 * index)));
      };
      PixelPacket key{};
      key.red = part(0);
      key.green = part(1);
      key.blue = part(2);
      TransparentImage(&image, key, TransparentOpacity);
    }
  }

  MagickImage checked(::Image* made) const {
    MagickImage image(made);
    const ExceptionInfo& worst =
        image && image->exception.severity > problem_.severity ? image->exception : problem_;
    const std::string reason = worst.reason != nullptr ? worst.reason : "no picture came of it";
    // libjpeg fills in what is missing, and only warns. Webcams pad their frames, which does no
    // harm.
    const bool is_patched = worst.severity == CorruptImageWarning && image &&
                            g_str_equal(image->magick, "JPEG") &&
                            reason.find("extraneous bytes") == std::string::npos;
    if (!image || worst.severity >= ErrorException || is_patched) {
      fail("it is damaged, or of a kind that cannot be decoded (" + reason + ")");
    }
    return image;
  }

  std::string path_;
  std::string bytes_;
  ExceptionInfo problem_{};
};

}  // namespace

ImageFile::ImageFile(const std::string& path) {
  // The library sets up OpenMP for the thread that calls it, which must not be the application's.
  std::async(std::launch::async, &ImageFile::read, this, path).get();
}

void ImageFile::read(const std::string& path) {
  Reader reader(path);
  const MagickImage image = reader.decode();
  size_ = {static_cast<int>(image->columns), static_cast<int>(image->rows)};
  pixels_.resize(image->columns * image->rows);
  if (DispatchImage(image.get(), 0, 0, image->columns, image->rows, "RGBA", ShortPixel,
                    pixels_.data(), &image->exception) != MagickPass) {
    reader.fail("out of memory");
  }
  if (!image->matte) {
    std::ranges::for_each(pixels_, [](Pixel& pixel) { pixel.alpha = full; });
  }
}

std::array<double, 3> ImageFile::color_in(const Image& stream, int x, int y) const {
  const Colorimetry& levels = stream.colorimetry;
  const auto stored = [&](double value) {
    return levels.black + value * (levels.white - levels.black) / full;
  };
  return {stored(at(x, y).red), stored(at(x, y).green), stored(at(x, y).blue)};
}

unsigned ImageFile::intensity_in(const Image& stream, int x, int y) const {
  const Colorimetry& levels = stream.colorimetry;
  const auto [red, green, blue] = color_in(stream, x, y);
  if (stream.channel_count > 1 && !stream.is_rgb()) {
    return std::lround(green + levels.red_share * (red - green) +
                       levels.blue_share * (blue - green));
  }
  return intensity_of(std::lround(red), std::lround(green), std::lround(blue));
}

}  // namespace cudavision
