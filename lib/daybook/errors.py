"""Failures that the user can act on. Their messages name the cause and the fix."""

import errno

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
NOT_PERMITTED = (errno.EROFS, errno.EACCES, errno.EPERM)


class DaybookError(Exception):
    """An expected failure. The command line prints it and exits 1."""


class UsageError(DaybookError):
    """A wrong argument. The command line prints it and exits 2."""


class BusyError(DaybookError):
    """Another process holds a lock."""


def explain(error: BaseException) -> str:
    """One line for a person, with the fix where the cause is a common one."""
    if isinstance(error, DaybookError):
        return str(error)
    if isinstance(error, OSError):
        return _explain_system_error(error)
    if isinstance(error, ModuleNotFoundError):
        return f"the Python package {error.name} is not installed. Run `daybook setup`"
    if isinstance(error, ImportError):
        return f"{error}. Run `daybook setup`"
    return f"{type(error).__name__}: {error}"


def _explain_system_error(error: OSError) -> str:
    where = f" ({error.filename})" if error.filename else ""
    if error.errno in _NO_ROOM:
        return f"the disk is full{where}. Free some space and try again"
    if error.errno in NOT_PERMITTED:
        fix = "Check the permissions, or run this outside the sandbox"
        return f"read-only or not permitted{where}. {fix}"
    return f"{error.strerror or error}{where}"
