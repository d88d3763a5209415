"""The exceptions for the program's error statuses."""


class RangekitError(Exception):
    """A command failed. The message is the program's."""


class UsageError(RangekitError, ValueError):
    """A setting is unknown, malformed or in conflict with another."""


class InputError(RangekitError, ValueError):
    """The content of a file or table is invalid."""


class FileError(RangekitError, OSError):
    """A file cannot be opened, read or written."""
