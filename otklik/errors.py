"""Errors that a user can act on. The command line prints them without a traceback."""


class OtklikError(Exception):
    """Names the bad value and, where there is one, the remedy."""


class BadFile(OtklikError):
    """One input file can't be read. The message gives the cause; the caller knows the file."""
