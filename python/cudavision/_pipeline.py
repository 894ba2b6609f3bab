# SPDX-License-Identifier: LGPL-2.1-or-later
"""Plays a source through a chain, and turns its messages into exceptions and warnings."""

import re
import threading
import weakref
from collections.abc import Generator

from . import _cuda
from ._errors import PipelineError, SourceError
from ._gst import GLib, Gst, load_plugin
from ._sources import SOURCE_NAME, Decoder, Feeder, Source, Warn, open_source

# Python sees Ctrl-C only between its calls.
_POLL_TIME = 50 * Gst.MSECOND
_SINK = "cudavision-sink"
_SHELL_SYNTAX = re.compile(
    r"""
    (?<![^\s!]) (?P<quote>["']) (?P<caps>video/.*?) (?P=quote)
    | (?P<kept>" (?:\\.|[^"\\])* " | \\[ ](?!\s*\n))
    | (?<==) ' (?P<value>[^']*) '
    | (?:\\\s*\n | \s)+
    """,
    re.VERBOSE | re.DOTALL,
)


def one_line(chain: str) -> str:
    """Takes a chain as it is pasted from a shell's command, or from a web page."""

    def plain(match: re.Match[str]) -> str:
        if match["value"] is not None:
            return '"' + re.sub(r'["\\]', r"\\\g<0>", match["value"]) + '"'
        return match["caps"] or (match["kept"] or " ").replace("\\\n", " ")

    return _SHELL_SYNTAX.sub(plain, chain).strip().strip("!").strip()


def _advice(error: GLib.Error, chain: str) -> str:
    if error.matches(Gst.parse_error_quark(), Gst.ParseError.LINK):
        return ". A chain takes and gives video: it has no source and no sink."
    if re.search(r'=[^\s"]+ [-\d]', chain):
        return ". Put a value with spaces in quotes."
    return ""


def parse(source: str, chain: str) -> Gst.Pipeline:
    load_plugin()
    sink = f"appsink name={_SINK} sync=false max-buffers=4 enable-last-sample=false"
    parts = [source, one_line(chain), sink]
    try:
        pipeline = Gst.parse_launch_full(
            " ! ".join(filter(None, parts)), None, Gst.ParseFlags.FATAL_ERRORS
        )
    except GLib.Error as error:
        advice = _advice(error, chain)
        raise PipelineError(f"The chain cannot be built: {error.message}{advice}") from None
    except UnicodeEncodeError:
        raise PipelineError("The chain cannot be built: it is not UTF-8 text.") from None
    # The parser takes such a character for the end of the text.
    if pipeline.get_by_name(_SINK) is None:
        raise PipelineError(
            f"The chain cannot be built: {chain!a} has a stray character that is not ASCII."
        )
    for element in pipeline.children:
        if not all(pad.is_linked() for pad in element.srcpads):
            name = element.get_factory().get_name()
            raise PipelineError(f'The chain cannot be built: a "!" is missing after {name}.')
    return pipeline


def last_analyser(pipeline: Gst.Pipeline) -> Gst.Element:
    """The last one on the way to the sink."""
    element = pipeline.get_by_name(_SINK)
    while element is not None:
        if element.find_property("max-items") and element.find_property("location"):
            return element
        peer = element.sinkpads[0].get_peer() if element.sinkpads else None
        element = peer.get_parent_element() if peer else None
    raise PipelineError("The chain has no analyser, such as cudalabel, so it gives no rows.")


def _text_of(message: Gst.Message) -> str:
    is_error = message.type == Gst.MessageType.ERROR
    error, debug = message.parse_error() if is_error else message.parse_warning()
    factory = message.src.get_factory() if isinstance(message.src, Gst.Element) else None
    # The first line is a place in the element's source code.
    details = (debug or "").splitlines()[1:]
    cause = f" ({' '.join(details)})" if details else ""
    return f"{(factory or message.src).get_name()}: {error.message}{cause}"


def _is_unlinked(warning: GLib.Error) -> bool:
    return bool(warning.matches(Gst.parse_error_quark(), Gst.ParseError.DELAYED_LINK))


def is_resource_error(error: GLib.Error | None, code: Gst.ResourceError) -> bool:
    return error is not None and bool(error.matches(Gst.resource_error_quark(), code))


def _stop(pipeline: Gst.Pipeline, source: Decoder | Feeder) -> None:
    pipeline.set_state(Gst.State.NULL)
    source.join()


class Pipeline:
    def __init__(self, source: Source, chain: str, rate: float, warn: Warn) -> None:
        self._source, self._warn = open_source(source, rate, warn), warn
        self.bin = parse(self._source.description, chain)
        self.sink = self.bin.get_by_name(_SINK)
        self._source.configure(self.bin.get_by_name(SOURCE_NAME))
        self._bus = self.bin.get_bus()
        self._bus.enable_sync_message_emission()
        self._bus.connect("sync-message::need-context", _cuda.give_context)
        self._error: str | None = None
        self._has_ended = False
        self.cause: GLib.Error | None = None
        """The first error of an element."""
        self.fallbacks: set[str] = set()
        """The warnings that an element has found no GPU."""

    def samples(self, cancel: threading.Event | None = None) -> Generator[Gst.Sample, None, None]:
        """Plays to the end. The frames that came before a failure are given first."""
        # It also runs at exit, while the pipeline's threads can still reach the interpreter.
        stop = weakref.finalize(self, _stop, self.bin, self._source)
        count = 0
        try:
            if self.bin.set_state(Gst.State.PLAYING) == Gst.StateChangeReturn.FAILURE:
                self._read_bus(0)
                raise PipelineError(self._error or "The pipeline could not start.")
            self._source.start()
            while not (cancel and cancel.is_set()):
                is_over = self._has_ended or self._error is not None
                sample = self.sink.try_pull_sample(0 if is_over else _POLL_TIME)
                # At its end the sink no longer waits, while other branches may still be at work.
                waits = sample is None and not is_over and self.sink.is_eos()
                self._read_bus(_POLL_TIME if waits else 0)
                if sample is not None:
                    count += 1
                    yield sample
                elif is_over:
                    if self._error is None and (shortfall := self._source.shortfall(count)):
                        self._warn(shortfall)
                    break
        finally:
            stop()
        if self._source.failure is not None:
            raise self._source.failure
        if self._error is not None:
            raise PipelineError(self._error)
        if count == 0 and isinstance(self._source, Decoder):
            raise SourceError("No frame came out of the source and the chain.")

    def _read_bus(self, timeout: int) -> None:
        wanted = Gst.MessageType.ERROR | Gst.MessageType.WARNING | Gst.MessageType.EOS
        while message := self._bus.timed_pop_filtered(timeout, wanted):
            timeout = 0
            if message.type == Gst.MessageType.EOS:
                self._has_ended = True
            elif message.type == Gst.MessageType.ERROR:
                # Later errors follow from the first.
                self._error = self._error or _text_of(message)
                self.cause = self.cause or message.parse_error()[0]
            elif _is_unlinked(message.parse_warning()[0]):
                self._error = (
                    self._error or "The source has no video that can pass the chain as raw video."
                )
            else:
                if is_resource_error(message.parse_warning()[0], Gst.ResourceError.NOT_FOUND):
                    self.fallbacks.add(_text_of(message))
                self._warn(_text_of(message))
