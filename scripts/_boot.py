"""Puts the library on the path, so that each script runs alone. Run itself, it is `daybook`."""

import gc
import os
import sys

TYPE_CHECKING = False  # `typing` is slow to import
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

gc.set_threshold(100_000)  # a short process would spend a tenth of its time collecting in imports
_root = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
_library = os.path.join(_root, "lib")
if not os.path.isdir(_library):  # in a wheel, scripts/ lies inside the package
    _library = os.path.dirname(_root)
    if sys.flags.no_site:  # other packages may lie there, and must not hide the standard library
        sys.path.append(_library)
if _library not in sys.path:
    sys.path.insert(0, _library)


class _LatePackages:
    """The launcher starts hooks with `-S`. The few that want a package pay for finding it."""

    def find_spec(
        self, name: str, path: object = None, target: object = None
    ) -> "ModuleSpec | None":
        if path is not None or name in sys.stdlib_module_names:
            return None
        import site
        from importlib.machinery import PathFinder

        sys.meta_path.remove(self)
        site.main()
        return PathFinder.find_spec(name)


def run_hook(argv: list[str]) -> None:
    """Whatever goes wrong, even a missing library, the host sees exit 0."""
    try:
        if sys.flags.no_site:
            sys.meta_path.append(_LatePackages())
        from daybook import hooks

        hooks.main(argv)
    except BaseException as error:
        sys.stderr.write(f"daybook: the hook could not run: {error!r}\n")


if __name__ == "__main__" and sys.argv[1:2] == ["hook"]:
    run_hook(sys.argv[2:])  # without the command line's imports, which would slow every turn
    os._exit(0)  # its answer has been flushed, and unloading modules would take a twentieth longer
else:
    from daybook import cli

    __all__ = ["cli"]

    if __name__ == "__main__":
        cli.main()
