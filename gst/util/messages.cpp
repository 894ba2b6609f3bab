// SPDX-License-Identifier: LGPL-2.1-or-later
#include "gst/util/messages.h"

#include <utility>

namespace cudavision {
namespace {

std::pair<GQuark, int> domain_and_code(Error::Kind kind) {
  switch (kind) {
    case Error::Kind::no_gpu:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NOT_FOUND};
    case Error::Kind::settings:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_SETTINGS};
    case Error::Kind::input:
      return {GST_STREAM_ERROR, GST_STREAM_ERROR_FORMAT};
    case Error::Kind::file:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_WRITE};
    case Error::Kind::out_of_memory:
      return {GST_RESOURCE_ERROR, GST_RESOURCE_ERROR_NO_SPACE_LEFT};
    case Error::Kind::library:
      break;
  }
  return {GST_LIBRARY_ERROR, GST_LIBRARY_ERROR_FAILED};
}

}  // namespace

void post(GstElement* element, GstMessageType type, const Error& error) {
  const auto [domain, code] = domain_and_code(error.kind());
  // The text may quote a file name in any encoding.
  gst_element_message_full(element, type, domain, code, g_utf8_make_valid(error.what(), -1),
                           nullptr, __FILE__, __func__, __LINE__);
}

}  // namespace cudavision
