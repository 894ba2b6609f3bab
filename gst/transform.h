// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/gst.h>

#include <atomic>
#include <memory>
#include <optional>

#include "gst/algorithm.h"
#include "gst/backend.h"
#include "gst/conversion.h"
#include "gst/gpu_link.h"
#include "kernels/core/error.h"

namespace cudavision {

enum class BackendChoice { automatic, cuda, cpu };

/// The properties of every element.
struct CommonSettings {
  BackendChoice backend = BackendChoice::automatic;
  int device_id = -1;
  int level_bits = 8;

  static Properties<CommonSettings> properties();
};

/// The state and behaviour of GstCudaVisionTransform. No method throws: one that fails posts an
/// error on the bus and returns false.
class Transform {
 public:
  Transform(GstElement* element, std::unique_ptr<Algorithm> algorithm);

  PropertyStore& common_properties() { return settings_; }
  PropertyStore& algorithm_properties() { return algorithm_->properties(); }
  /// Warns if the property must keep its value for now.
  bool may_change(const GParamSpec& property);

  bool start();
  void stop();

  [[nodiscard]] bool offers_cuda_memory() const;
  bool set_caps(GstCaps* input, GstCaps* output);
  bool propose_allocation(GstQuery* query);
  bool decide_allocation(GstQuery* query);

  void offer(GstContext* context) { gpu_.offer(context); }
  /// False leaves the query to GstBaseTransform.
  bool answer(GstQuery* query);
  void notice(GstEvent* event);

  [[nodiscard]] bool keeps(const GstMeta& meta) const;
  bool process(GstBuffer* input, GstBuffer* output);
  void report_no_output_buffer();

 private:
  enum class State { stopped, on_cpu, on_gpu };

  void open_backend();
  void finish_frames();
  bool guarded(const auto& action);
  void report(const Error& error);

  GstElement* element_;
  std::unique_ptr<Algorithm> algorithm_;
  SettingsStore<CommonSettings> settings_;
  GpuLink gpu_;
  std::atomic<State> state_ = State::stopped;

  // The streaming thread's.
  std::unique_ptr<Backend> backend_;
  std::optional<Conversions> conversions_;
  std::optional<Error::Kind> last_failure_;  ///< Since the last good frame.
};

}  // namespace cudavision
