// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/base/gstbasetransform.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "gst/backend/cuda_context.h"
#include "gst/base/algorithm.h"
#include "gst/base/common_settings.h"
#include "gst/base/orientation.h"
#include "gst/base/presentation.h"
#include "gst/base/qos_barrier.h"
#include "gst/base/runner.h"
#include "kernels/core/cancellation.h"
#include "kernels/core/error.h"

namespace cudavision {

/// The state and behaviour of GstCudaVisionTransform. No method throws: one that fails posts an
/// error on the bus.
class Transform {
 public:
  Transform(GstBaseTransform* element, GType own_type, std::unique_ptr<Algorithm> algorithm);

  PropertyStore& common_properties() { return settings_; }
  PropertyStore& report_properties() { return report_settings_; }
  PropertyStore& algorithm_properties() { return algorithm_->properties(); }

  void request_reset() {
    reset_requested_ = true;
    algorithm_->clear();
  }
  /// Call before a stop, which waits for the frame in hand.
  void cancel_work() { cancellation_.request(); }

  bool start();
  void stop();

  [[nodiscard]] bool offers_cuda_memory() const;
  [[nodiscard]] OutputSize output_size() const { return algorithm_->output_size(); }
  /// What the algorithm makes of fixed input caps, at the size that all `candidates` have.
  [[nodiscard]] Ref<GstCaps> produced_caps(GstCaps* input, GstCaps* candidates,
                                           const OutputSize& asked) const;
  /// Moves a pointer event from the output's coordinates to the input's.
  [[nodiscard]] Ref<GstEvent> for_upstream(Ref<GstEvent> event) const;
  bool set_caps(GstCaps* input, GstCaps* output);
  bool propose_allocation(GstQuery* query);
  bool decide_allocation(GstQuery* query);

  void set_context(GstContext* context) { gpu_.set_context(context); }
  /// False leaves the query to GstBaseTransform.
  bool handle_query(GstQuery* query);
  void add_latency(GstQuery* answered) const;
  /// Call before GstBaseTransform handles an event from upstream. Gives the one to pass on.
  Ref<GstEvent> on_sink_event(Ref<GstEvent> arrived);

  [[nodiscard]] bool should_copy_meta(const GstMeta& meta, GstBuffer* input) const {
    return runner_->fits_output(meta, input);
  }
  /// Call before GstBaseTransform takes the buffer.
  GstFlowReturn prepare_for(GstBuffer* input);
  /// Takes in `input` unless it is null, and gives out a frame if one is due.
  GstFlowReturn generate_output(Ref<GstBuffer> input, GstBuffer** output);

 private:
  enum class State { stopped, on_cpu, on_gpu };

  std::unique_ptr<Backend> open_backend();
  [[nodiscard]] bool breaks_the_stream(GstEvent* event) const;
  void share_plan();
  /// Ends the flow if the element is stopped.
  Runner& runner();
  void while_running(void (Runner::*action)());
  GstFlowReturn guarded(const auto& action);
  GstFlowReturn report(const Error& error);

  GstBaseTransform* element_;
  GType own_type_;
  std::unique_ptr<Algorithm> algorithm_;
  SettingsStore<CommonSettings> settings_;
  SettingsStore<ReportSettings> report_settings_;
  SharedCudaContext gpu_;

  // Shared with other threads.
  std::atomic<State> state_ = State::stopped;
  std::atomic<GstClockTime> latency_ = 0;
  std::atomic<bool> wants_original_ = false;
  std::atomic<bool> makes_mask_ = false;
  std::atomic<bool> reset_requested_ = false;
  Cancellation cancellation_;
  mutable std::mutex geometry_mutex_;
  warp::Mapping geometry_;  ///< Of the last frame that went out.

  // Under the sink pad's stream lock.
  std::unique_ptr<Runner> runner_;
  std::optional<QosBarrier> qos_barrier_;  ///< These two only in an analyser.
  std::optional<PresentationWarnings> presentation_;
  OrientationTag orientation_tag_;
  GstClockTime frame_duration_ = GST_CLOCK_TIME_NONE;
  std::optional<Error::Kind> last_failure_;  ///< Since the last good frame.
};

}  // namespace cudavision
