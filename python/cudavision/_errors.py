# SPDX-License-Identifier: LGPL-2.1-or-later
class Error(Exception):
    """The base of this package's exceptions."""


class SourceError(Error, ValueError):
    """A source cannot be read as frames."""


class PipelineError(Error, RuntimeError):
    """A chain cannot be built, or one of its elements has failed."""


class PipelineWarning(UserWarning):
    """A warning of an element, or about a source."""
