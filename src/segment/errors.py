"""The errors that reach a user as one message, with no traceback."""


class SegmentError(Exception):
    """A fault outside the user's input, such as a store that is down. The command exits with 1."""


class InputError(SegmentError, ValueError):
    """The input, an option or the config is at fault. The command exits with 2, and flows never retry it."""
