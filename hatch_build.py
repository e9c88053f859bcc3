"""Leaves ONNX Runtime out of a build on a system that it has no wheel for.

No environment marker tells musl from glibc, or an old system from a new one. But `pip install .`
builds where it installs, so it can be asked there. daybook then searches by keyword, and says so.
"""

import re
import sys

from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.tags import platform_tags

_NEEDS_ONNX_RUNTIME = r"(fastembed|onnxruntime)\b"
_PLATFORMS = {
    "manylinux_2_27_aarch64",
    "manylinux_2_27_x86_64",
    "macosx_14_0_arm64",
    "win_amd64",
    "win_arm64",
}
_PLATFORMS_UNTIL_PYTHON_3_13 = {"macosx_13_0_arm64", "macosx_13_0_x86_64"}


def has_onnx_runtime() -> bool:
    served = _PLATFORMS
    if sys.version_info < (3, 14):
        served = served | _PLATFORMS_UNTIL_PYTHON_3_13
    return not served.isdisjoint(platform_tags())


class Dependencies(MetadataHookInterface):
    def update(self, metadata: dict) -> None:
        if not has_onnx_runtime():
            declared = metadata["dependencies"]
            declared[:] = [line for line in declared if not re.match(_NEEDS_ONNX_RUNTIME, line)]
