# SPDX-License-Identifier: LGPL-2.1-or-later
"""A camera on the loopback port that its argument names. It shows a ball that moves."""

import sys

import gi

gi.require_versions({"Gst": "1.0", "GstRtspServer": "1.0"})
from gi.repository import GLib, Gst, GstRtspServer  # noqa: E402

Gst.init(None)
factory = GstRtspServer.RTSPMediaFactory()
factory.set_launch(
    "videotestsrc is-live=true pattern=ball ! video/x-raw,width=480,height=272"
    " ! vp8enc deadline=1 ! rtpvp8pay name=pay0"
)
server = GstRtspServer.RTSPServer(address="127.0.0.1", service=sys.argv[1])
server.get_mount_points().add_factory("/stream", factory)
server.attach(None)
GLib.MainLoop().run()
