// SPDX-License-Identifier: LGPL-2.1-or-later
/**
 * SECTION:element-cudaresults
 * @title: cudaresults
 *
 * Turns the results on each frame into one line of JSON, for any sink.
 *
 * ```
 * gst-launch-1.0 -q videotestsrc pattern=ball ! cudalabel ! cudaresults ! fdsink
 * ```
 */
// It puts out text and runs no kernel, so it has GstBaseTransform itself as its base.
#include <gst/video/video.h>

#include <algorithm>
#include <set>
#include <utility>

#include "gst/base/common_settings.h"
#include "gst/base/qos_barrier.h"
#include "gst/properties/settings_store.h"
#include "gst/results/json_line.h"
#include "gst/results/results_meta.h"
#include "gst/util/messages.h"
#include "gst/util/read_file.h"

namespace cudavision {
namespace {

struct Settings {
  CommonSettings common;  ///< First, where its properties look for it. They change nothing here.
  Parsed<std::vector<Condition>> where;
  bool skip_empty = false;

  static Properties properties() {
    Properties all = CommonSettings::properties();
    all.push_back(list(&Settings::where, parse_conditions, conditions_form,
                       {"where", "Where",
                        "Conditions that pick rows, as \"area>100;border=0\" (empty = all rows)"}));
    all.push_back(
        flag(&Settings::skip_empty, {"skip-empty", "Skip empty", "Leave out frames with no row"}));
    return all;
  }
};

/// The streaming thread's part, from start to stop. Methods throw Error.
class ResultStream {
 public:
  ResultStream(GstBaseTransform* element, SettingsStore<Settings>& store)
      : qos_barrier(element), element_(element), store_(store), settings_(store.take()) {}

  /// Null if the frame is left out.
  Ref<GstBuffer> line_for(GstBuffer* frame) {
    const GstSegment& segment = element_->segment;
    const FrameStamp stamp{
        frames_++,
        segment.format == GST_FORMAT_TIME
            ? gst_segment_to_stream_time(&segment, GST_FORMAT_TIME, GST_BUFFER_PTS(frame))
            : GST_CLOCK_TIME_NONE,
        utc_of(frame)};
    if (GST_CLOCK_TIME_IS_VALID(stamp.time)) {
      gst_object_sync_values(GST_OBJECT(element_), stamp.time);
    }
    if (store_.changed()) {
      settings_ = store_.take();
    }
    const std::vector<TableView> tables = results_on(frame);
    check(tables, stamp);
    const JsonLine line = json_line(stamp, tables, settings_.where.value);
    if (settings_.skip_empty && line.row_count == 0) {
      // Or a sink would wait for its first row, and keep the pipeline from playing.
      gst_pad_push_event(
          element_->srcpad,
          gst_event_new_gap(GST_BUFFER_PTS_IS_VALID(frame) ? GST_BUFFER_PTS(frame) : segment.start,
                            GST_BUFFER_DURATION(frame)));
      return nullptr;
    }
    auto output = adopt(gst_buffer_new_memdup(line.text.data(), line.text.size()));
    GST_BUFFER_PTS(output.get()) = GST_BUFFER_PTS(frame);
    GST_BUFFER_DTS(output.get()) = GST_BUFFER_DTS(frame);
    GST_BUFFER_DURATION(output.get()) = GST_BUFFER_DURATION(frame);
    return output;
  }

  QosBarrier qos_barrier;

 private:
  void check(const std::vector<TableView>& tables, const FrameStamp& stamp) {
    if (tables.empty()) {
      if (stamp.number == 0) {
        warn(GST_ELEMENT(element_), Error::Kind::input,
             "The first frame carries no results. Put an analyser, such as cudalabel, before this "
             "element.");
      }
      return;
    }
    for (const Condition& condition : settings_.where.value) {
      if (std::ranges::any_of(tables, [&](const TableView& table) {
            return table.column(condition.column).has_value();
          })) {
        columns_seen_.insert(condition.column);
      } else if (!columns_seen_.contains(condition.column)) {
        throw Error(Error::Kind::settings, "where names the column " + excerpt(condition.column) +
                                               ", but the columns are " + list_of_columns(tables));
      }
    }
  }

  static std::string list_of_columns(const std::vector<TableView>& tables) {
    std::string list;
    for (const TableView& table : tables) {
      std::string names;
      for (const Column& column : table.columns()) {
        names.append(names.empty() ? "" : ", ").append(column.name);
      }
      list += (list.empty() ? "" : " and ") + excerpt(names, 400) + " in " +
              gst_structure_get_name(table.structure());
    }
    return list;
  }

  GstBaseTransform* element_;
  SettingsStore<Settings>& store_;
  Settings settings_;
  std::set<std::string> columns_seen_;  ///< An application's table need not be on every frame.
  guint64 frames_ = 0;
};

struct State {
  SettingsStore<Settings> store;
  std::optional<ResultStream> stream;
};

struct GstCudaVisionResults {
  GstBaseTransform parent;
  State* state;
};

State& state_of(gpointer instance) { return *static_cast<GstCudaVisionResults*>(instance)->state; }

GstBaseTransformClass* parent_class() {
  return static_cast<GstBaseTransformClass*>(g_type_class_peek(GST_TYPE_BASE_TRANSFORM));
}

/// Posts an error if the action throws.
bool succeeds(GstBaseTransform* self, const auto& action) {
  try {
    action();
    return true;
  } catch (const Error& error) {
    post(GST_ELEMENT(self), GST_MESSAGE_ERROR, error);
  } catch (const std::bad_alloc&) {
    post(GST_ELEMENT(self), GST_MESSAGE_ERROR, Error(Error::Kind::out_of_memory, "Out of memory"));
  }
  return false;
}

void init_pads(GstBaseTransformClass* base) {
  // CUDA memory by name, so that upstream leaves such frames as they are.
  static GstStaticPadTemplate sink = GST_STATIC_PAD_TEMPLATE(
      "sink", GST_PAD_SINK, GST_PAD_ALWAYS,
      GST_STATIC_CAPS("video/x-raw; video/x-raw(memory:CUDAMemory); video/x-raw(ANY)"));
  static GstStaticPadTemplate src = GST_STATIC_PAD_TEMPLATE(
      "src", GST_PAD_SRC, GST_PAD_ALWAYS, GST_STATIC_CAPS("text/x-raw,format=utf8"));
  gst_element_class_add_static_pad_template(GST_ELEMENT_CLASS(base), &sink);
  gst_element_class_add_static_pad_template(GST_ELEMENT_CLASS(base), &src);
  base->transform_caps = [](GstBaseTransform* self, GstPadDirection direction, GstCaps* caps,
                            GstCaps* filter) {
    auto other = adopt(gst_caps_is_empty(caps)
                           ? gst_caps_new_empty()
                           : gst_pad_get_pad_template_caps(
                                 direction == GST_PAD_SINK ? self->srcpad : self->sinkpad));
    return filter != nullptr
               ? gst_caps_intersect_full(filter, other.get(), GST_CAPS_INTERSECT_FIRST)
               : other.release();
  };
  base->propose_allocation = [](GstBaseTransform* /*self*/, GstQuery* /*decided*/,
                                GstQuery* query) -> gboolean {
    // Any layout will do, so nobody need copy a frame for this element.
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, nullptr);
    gst_query_add_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, nullptr);
    return TRUE;
  };
}

void init_streaming(GstBaseTransformClass* base) {
  base->start = [](GstBaseTransform* self) -> gboolean {
    State& state = state_of(self);
    return succeeds(self, [&] {
      state.store.start();
      state.stream.emplace(self, state.store);
    });
  };
  base->stop = [](GstBaseTransform* self) -> gboolean {
    state_of(self).stream.reset();
    state_of(self).store.stop();
    return TRUE;
  };
  base->sink_event = [](GstBaseTransform* self, GstEvent* event) -> gboolean {
    if (std::optional<ResultStream>& stream = state_of(self).stream;
        GST_EVENT_TYPE(event) == GST_EVENT_CAPS && stream) {
      stream->qos_barrier.find_tees();
    }
    return parent_class()->sink_event(self, event);
  };
  base->generate_output = [](GstBaseTransform* self, GstBuffer** output) {
    const auto frame = adopt(std::exchange(self->queued_buf, nullptr));
    std::optional<ResultStream>& stream = state_of(self).stream;
    return succeeds(self,
                    [&] {
                      *output = frame && stream ? stream->line_for(frame.get()).release() : nullptr;
                    })
               ? GST_FLOW_OK
               : GST_FLOW_ERROR;
  };
  // Never called. Without it GstBaseTransform would pass buffers through.
  base->transform = [](GstBaseTransform* /*self*/, GstBuffer* /*input*/, GstBuffer* /*output*/) {
    return GST_FLOW_NOT_SUPPORTED;
  };
}

void class_init(gpointer klass, gpointer /*data*/) {
  GObjectClass* object_class = G_OBJECT_CLASS(klass);
  object_class->set_property = [](GObject* self, guint id, const GValue* value, GParamSpec* spec) {
    state_of(self).store.set(GST_ELEMENT(self), id, value, spec);
  };
  object_class->get_property = [](GObject* self, guint id, GValue* value, GParamSpec* /*spec*/) {
    state_of(self).store.get(id, value);
  };
  object_class->finalize = [](GObject* self) {
    delete &state_of(self);
    G_OBJECT_CLASS(parent_class())->finalize(self);
  };
  SettingsStore<Settings>::install(object_class);
  gst_element_class_set_static_metadata(
      GST_ELEMENT_CLASS(klass), "Results as JSON", "Converter/Metadata/Video",
      "Turns the results on each frame into one line of JSON", "The gst-cudavision maintainers");
  init_pads(GST_BASE_TRANSFORM_CLASS(klass));
  init_streaming(GST_BASE_TRANSFORM_CLASS(klass));
}

gboolean register_results(GstPlugin* plugin) {
  const GType type = g_type_register_static_simple(
      GST_TYPE_BASE_TRANSFORM, "GstCudaVisionResults", sizeof(GstBaseTransformClass), class_init,
      sizeof(GstCudaVisionResults),
      [](GTypeInstance* instance, gpointer /*klass*/) {
        reinterpret_cast<GstCudaVisionResults*>(instance)->state = new State;
      },
      {});
  return gst_element_register(plugin, "cudaresults", GST_RANK_NONE, type);
}

}  // namespace
}  // namespace cudavision

GST_ELEMENT_REGISTER_DEFINE_CUSTOM(results, cudavision::register_results);
