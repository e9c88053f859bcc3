"""Failures that the user can act on. Their messages name the cause and the fix."""

import errno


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
        where = f" ({error.filename})" if error.filename else ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return f"the disk is full{where}. Free some space and try again"
        if error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
            return f"read-only or not permitted{where}. Check the permissions, or run this outside the sandbox"
        return f"{error.strerror or error}{where}"
    if isinstance(error, ImportError):
        problem = (
            f"the package {error.name} is not installed"
            if isinstance(error, ModuleNotFoundError)
            else error
        )
        return f"{problem}. Run `daybook setup`"
    return f"{type(error).__name__}: {error}"
