// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/base/gstbasetransform.h>

#include <deque>
#include <memory>
#include <optional>

#include "gst/backend/backend.h"
#include "gst/base/algorithm.h"
#include "gst/base/reporter.h"
#include "gst/base/warnings.h"
#include "gst/meta/foreign_geometry.h"
#include "gst/video/conversion.h"

namespace cudavision {

/// Thrown when a pool or downstream ends the flow, which has been reported if it is an error.
struct FlowEnded {
  GstFlowReturn flow;
};

/// Takes frames through an algorithm, from start to stop. Every frame joins one queue in submit(),
/// and leaves it in finish_oldest(): at once, or as many frames later as the plan looks ahead.
/// Belongs to the streaming thread. Methods throw Error or FlowEnded.
class Runner {
 public:
  /// `own_type` is the base type of the plugin's elements.
  Runner(GstBaseTransform* element, GType own_type, Algorithm& algorithm,
         std::unique_ptr<Backend> backend, const SettingsStore<ReportSettings>& report_settings);
  ~Runner();
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  /// For the next frame to arrive.
  [[nodiscard]] const Plan& plan() const { return configuration_.plan; }
  /// Of the last frame to leave.
  [[nodiscard]] const warp::Mapping& geometry() const { return geometry_; }
  [[nodiscard]] bool analyses() const { return reporter_.has_value(); }
  /// Whether a meta of `input` is true of the frame that comes of it.
  [[nodiscard]] bool fits_output(const GstMeta& meta, GstBuffer* input) const;
  [[nodiscard]] std::optional<Error> fatal_error() { return backend_->fatal_error(); }

  /// Call drain() first if the input's caps change.
  void set_caps(GstCaps* input, GstCaps* output);
  void propose_allocation(GstQuery* query);
  void decide_allocation(GstQuery* query);

  /// Call before each frame's negotiation. Settings that are refused have no effect.
  void adopt_settings();

  void submit(Ref<GstBuffer> input, int level_bits);
  [[nodiscard]] bool has_frame_due() const;
  Ref<GstBuffer> finish_oldest();

  /// Pushes the pending frames, ends the clip, and lets go of every input.
  void drain();
  /// Call after drain().
  void end_stream();
  /// Lets go of every input that only the GPU still needs.
  void finish() { backend_->finish(); }
  /// Drops the pending frames, and forgets all earlier ones.
  void reset();

 private:
  struct PendingFrame {
    Configuration configuration;
    int level_bits;
    bool has_new_caps;
    /// Just the times, flags and metas, if the frame is held and will not be passed on.
    Ref<GstBuffer> input;
    /// The picture to read, in a native format where the processor can reach it. Null if it is not
    /// needed again.
    Ref<GstBuffer> staged;
  };

  /// Those that one call of process() borrows.
  struct Buffers {
    GstBuffer* metas;
    GstBuffer* source;
    GstBuffer* target;
  };

  [[nodiscard]] bool changes_format(const Plan& next) const;
  [[nodiscard]] Size input_size() const;
  [[nodiscard]] Size wanted_size() const;
  void renegotiate_size();

  Ref<GstBuffer> stage(GstBuffer* input);
  void look_ahead(PendingFrame& frame);
  /// The picture, or a copy if upstream could run dry while it is held.
  Ref<GstBuffer> retained(GstBuffer* staged);
  /// As yet without its executor and pictures.
  [[nodiscard]] Frame frame_of(const PendingFrame& pending, GstBuffer* metas,
                               FrameOutcome& outcome) const;
  FrameOutcome process(const PendingFrame& pending, const Buffers& buffers,
                       Reporter::Report* report);
  [[nodiscard]] GstBuffer* passable(const PendingFrame& frame) const;
  Ref<GstBuffer> pass_on(PendingFrame& frame, const GstBuffer* passed);
  void hand_on_original(const PendingFrame& frame, GstBuffer* output);
  void follow_geometry(const FrameOutcome& outcome, GstBuffer* output);
  Ref<GstBuffer> new_output(GstBuffer* like);
  Ref<GstBuffer> with_metadata(Ref<GstBuffer> buffer, GstBuffer* from);
  void end_clip();

  GstBaseTransform* element_;
  Algorithm& algorithm_;
  std::unique_ptr<Backend> backend_;
  Ref<GstAllocator> copy_allocator_;
  Configuration configuration_;
  std::optional<Reporter> reporter_;
  std::unique_ptr<Conversions> conversions_;  ///< Null until caps are set.
  std::deque<PendingFrame> pending_;
  bool has_new_caps_ = true;
  bool transposes_ = false;
  bool downstream_takes_any_layout_ = false;
  guint downstream_holds_ = 0;
  GeometryWatch geometry_watch_;
  WarnOnce results_left_out_;
  WarnOnce original_is_missing_;
  warp::Mapping geometry_;
};

}  // namespace cudavision
