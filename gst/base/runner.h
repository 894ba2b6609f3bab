// SPDX-License-Identifier: LGPL-2.1-or-later
#pragma once

#include <gst/base/gstbasetransform.h>

#include <deque>
#include <memory>
#include <optional>

#include "gst/backend/backend.h"
#include "gst/base/algorithm.h"
#include "gst/meta/geometry.h"
#include "gst/results/reporter.h"
#include "gst/video/conversion.h"

namespace cudavision {

/// Thrown when a pool or downstream ends the flow, which has been reported if it is an error.
struct FlowEnded {
  GstFlowReturn flow;
};

/// Takes frames through an algorithm, from start to stop. Belongs to the streaming thread. Methods
/// throw Error or FlowEnded.
class Runner {
 public:
  Runner(GstBaseTransform* element, Algorithm& algorithm, std::unique_ptr<Backend> backend,
         const SettingsStore<ReportSettings>& report_settings);
  ~Runner();
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  [[nodiscard]] const Plan& plan() const { return plan_; }
  [[nodiscard]] bool changes_colors() const {
    return conversions_ && conversions_->changes_colors();
  }
  [[nodiscard]] std::optional<Error> fatal_error() { return backend_->fatal_error(); }

  void set_caps(GstCaps* input, GstCaps* output);
  void propose_allocation(GstQuery* query);
  void decide_allocation(GstQuery* query);

  /// Call before each frame's negotiation.
  void adopt_settings();
  /// Null while a temporal element fills its history.
  Ref<GstBuffer> process(Ref<GstBuffer> input, int level_bits);

  /// Pushes the frames that a temporal element owes, and lets go of every input.
  void drain();
  /// Lets go of every input.
  void finish() { backend_->finish(); }
  /// Forgets all earlier frames.
  void reset();

 private:
  void follow_output_size();
  [[nodiscard]] Placement placement() const;
  Ref<GstBuffer> picture_to_read(GstBuffer* input);
  [[nodiscard]] GstBuffer* passable(GstBuffer* input, GstBuffer* source) const;
  Ref<GstBuffer> new_output(GstBuffer* like);
  Ref<GstBuffer> with_metadata(Ref<GstBuffer> buffer, GstBuffer* from);
  Ref<GstBuffer> oldest_pending();
  void run(GstBuffer* input, GstBuffer* source, GstBuffer* output, Results* results);

  GstBaseTransform* element_;
  Algorithm& algorithm_;
  std::unique_ptr<Backend> backend_;
  Plan plan_;
  std::optional<Reporter> reporter_;
  std::unique_ptr<Conversions> conversions_;  ///< Null until caps are set.
  int level_bits_ = 0;
  bool downstream_takes_any_layout_ = false;
  guint downstream_holds_ = 0;
  std::deque<Ref<GstBuffer>> pending_;  ///< The times, flags and metas of frames not yet given out.
};

}  // namespace cudavision
