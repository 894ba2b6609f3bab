// SPDX-License-Identifier: LGPL-2.1-or-later
// The one exception that algorithms throw.
#pragma once

#include <stdexcept>
#include <string>

namespace cudavision {

/// A failure whose message is fit to show to the user.
class Error : public std::runtime_error {
 public:
  enum class Kind {
    no_gpu,         ///< No driver, no device, or none that can run the kernels.
    settings,       ///< A property asks for something impossible.
    input,          ///< A buffer or its caps are malformed.
    file,           ///< A file cannot be written.
    out_of_memory,  ///< Device or pinned memory ran out.
    library,        ///< Any other failure of CUDA or GStreamer.
  };

  Error(Kind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  [[nodiscard]] Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

}  // namespace cudavision
