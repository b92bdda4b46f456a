"""Errors that a user can act on. The command line prints them without a traceback."""

import errno


class OtklikError(Exception):
    """Names the bad value and, where there is one, the remedy."""


class BadFile(OtklikError):
    """One input file can't be read. The message gives the cause; the caller knows the file."""


def is_disk_full(error: BaseException) -> bool:
    """Or a quota or a limit on file size is reached. No input is at fault, so whoever skips bad ones must stop."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
