"""The one error that users are meant to read."""

from __future__ import annotations


class MigrationError(Exception):
    """A refusal or a failure, whose text names the cause and, where there is one, the fix."""
