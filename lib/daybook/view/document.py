"""Putting the files of web/ and a project's memory together as one HTML document."""

import base64
import hashlib
import html
import json
import re
from pathlib import Path
from string import Template

_WEB = Path(__file__).parent / "web"
_STYLES = "base frame parts prose known work chat review".split()
_FIRST_MODULE = "main.js"
_IMPORT = r'(?m)^import (\{[^}]*\}|\w+) from "\./([\w./]+)";$'
_EXPORT = r"(?m)^export (?=(?:function|const) (\w+))"
_DEFAULT_EXPORT = r"(?m)^export \{ (\w+) as default \};$"
_SOURCE_MAP = r"(?m)^//# sourceMappingURL=.*$"


def _read(name: str) -> str:
    return (_WEB / name).read_text(encoding="utf-8")


def _import(statement: re.Match[str]) -> str:
    names, module = statement.groups()
    pattern = names if names.startswith("{") else f"{{ default: {names} }}"
    return f'const {pattern} = modules["{module}"];'


def _scoped(name: str, text: str) -> str:
    """A module as a function that gives its exports. A library's licence goes with it."""
    exports = re.findall(_EXPORT, text)
    exports += [f"default: {each}" for each in re.findall(_DEFAULT_EXPORT, text)]
    for unwanted in (_EXPORT, _DEFAULT_EXPORT, _SOURCE_MAP):
        text = re.sub(unwanted, "", text)
    if name.startswith("vendor/"):
        text = f"/*\n{_read(name.removesuffix('js') + 'LICENSE')}*/\n{text}"
    body = f"{re.sub(_IMPORT, _import, text)}return {{ {', '.join(exports)} }};"
    return f'modules["{name}"] = (() => {{\n{body}\n}})();\n'


def _joined(name: str, seen: set[str]) -> str:
    """A module, after those that it imports. One file can hold only one real module."""
    if name in seen:
        return ""
    seen.add(name)
    text = _read(name)
    before = [_joined(imported, seen) for _, imported in re.findall(_IMPORT, text)]
    return "".join([*before, _scoped(name, text)])


def _hash(text: str) -> str:
    digest = hashlib.sha256(text.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def _policy(script: str, style: str) -> str:
    """Only this very script runs. It can load nothing, and can turn no text into HTML."""
    directives = {
        "default-src": "'none'",
        "script-src": _hash(script),
        "style-src": _hash(style),
        "base-uri": "'none'",
        "form-action": "'none'",
        "require-trusted-types-for": "'script'",
        "trusted-types": "'none'",
    }
    return "; ".join(f"{name} {value}" for name, value in directives.items())


def _as_json(value: object) -> object:
    """`json` would write a record as a list."""
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, dict):
        return {key: _as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple) and value and isinstance(value[0], tuple | dict):
        return list(map(_as_json, value))
    return value


def render(project: str, memory: object) -> bytes:
    script = f"const modules = {{}};\n{_joined(_FIRST_MODULE, set())}"
    style = "\n".join(_read(f"{name}.css") for name in _STYLES)
    data = json.dumps(
        _as_json(memory), ensure_ascii=False, separators=(",", ":"), check_circular=False
    )
    data = data.replace("<", "\\u003c")  # no text can end the element, or begin a comment in it
    page = Template(_read("page.html")).substitute(
        policy=_policy(script, style),
        project=html.escape(project),
        style=f"<style>{style}</style>",
        memory=f'<script type="application/json" id="memory">{data}</script>',
        script=f'<script type="module">{script}</script>',
    )
    return page.encode(errors="replace")
