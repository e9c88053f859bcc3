"""Markdown as a tree of plain values. The page builds elements from it, and never parses HTML.

A node is a string, or a list of a tag and its children. An `a` has its address before its children,
an `ol` its first number, and a `pre` its language.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from daybook.common.text import cut, plain

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_inline import StateInline
    from markdown_it.token import Token

Node = str | list["Node"]
Markup = str | list[Node]  # a string is shown as it is

_LONGEST = 50_000  # characters; more than a journal keeps of any text
_DEEPEST = 40  # nodes within nodes
_SIGNS = r"[`*|\[]|~~|(?m:^\s*(?:[#>+-]|\d+[.)] ))"
_INLINE_SIGNS = r"[`*~\[\\]|\b_"
_NOT_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
_WEB = ("https://", "http://")
# These would drop or change characters of what was said, or take pasted output for a heading.
_UNWANTED_RULES = ["html_block", "html_inline", "autolink", "entity", "reference", "lheading"]
_UNWANTED_IN_TYPED = ["escape", "code", "emphasis", "strikethrough", "link", "image"]
# Stars of a path's pattern or of a product, which markdown would take for emphasis.
_LITERAL_STARS = re.compile(r"(?<=/)\*+|\*+(?=/|\.[A-Za-z])|(?<=[A-Za-z0-9])\*+(?=[A-Za-z0-9])")


def _keep_stars(state: "StateInline", silent: bool) -> bool:
    found = _LITERAL_STARS.match(state.src, state.pos)
    if found:
        state.pending += "" if silent else found[0]
        state.pos = found.end()
    return bool(found)


@cache
def _parser(is_typed: bool) -> "MarkdownIt | None":
    try:
        from markdown_it import MarkdownIt  # absent from bare Python
    except ImportError:
        return None

    class Literal(MarkdownIt):
        def normalizeLink(self, url: str) -> str:
            return url

        def validateLink(self, url: str) -> bool:
            return url.lower().startswith(_WEB)  # any other stays in the text, as it was written

    parser = Literal("commonmark").enable(["table", "strikethrough"]).disable(_UNWANTED_RULES)
    parser.inline.ruler.before("emphasis", "stars", _keep_stars)
    parser.core.ruler.disable(["inline", "text_join"])  # `_inline` does that, where it is needed
    return parser.disable(_UNWANTED_IN_TYPED) if is_typed else parser


def is_available() -> bool:
    return _parser(is_typed=False) is not None


def of(text: str, *, is_typed: bool = False) -> Markup:
    """`is_typed` is for a person's words, in which stars, brackets and indents are as meant."""
    text = plain(cut(text, _LONGEST))
    parser = _parser(is_typed)
    if not parser or not re.search(_SIGNS, text):
        return text
    return _whole(text, _tree(parser, parser.parse(text)))


def of_line(text: str) -> Markup:
    text = plain(text)
    parser = _parser(is_typed=True)
    if not parser or "`" not in text:
        return text
    return _whole(text, _inline(parser, text))


def _whole(text: str, tree: list[Node]) -> Markup:
    """Markdown can hide words, as in a table's spare cell. The agent would still read them."""
    shown: list[str] = []
    _gather(tree, shown)
    return tree if _letters("".join(shown)) >= _letters(text) else text


def _letters(text: str) -> int:
    return len(text.encode().translate(None, _NOT_LETTERS))


def _gather(nodes: list[Node], strings: list[str]) -> None:
    for node in nodes:
        if isinstance(node, str):
            strings.append(node)
        else:
            _gather(node[1:], strings)


def _inline(parser: "MarkdownIt", text: str) -> list[Node]:
    if not re.search(_INLINE_SIGNS, text):
        return [text]
    return _tree(parser, parser.inline.parse(text, parser, {}, [])) or [text]


def _tree(parser: "MarkdownIt", tokens: Iterable["Token"]) -> list[Node]:
    open_nodes: list[list[Node]] = [[]]
    for token in tokens:
        if token.type == "inline":
            open_nodes[-1] += _inline(parser, token.content)
        elif not token.nesting:
            open_nodes[-1].append(_leaf(token))
        elif token.markup == "__":  # far more often `__init__` than emphasis
            open_nodes[-1].append(token.markup)
        elif token.nesting > 0:
            node = _opened(token)
            open_nodes[-1].append(node)
            open_nodes.append(node)
            if len(open_nodes) > _DEEPEST:
                return []  # and so the text is shown as it is
        else:
            open_nodes.pop()
    return open_nodes[0]


def _opened(token: "Token") -> list[Node]:
    if token.tag == "a":
        return ["a", str(token.attrs["href"])]
    if token.tag == "ol":
        return ["ol", str(token.attrs.get("start", 1))]
    return [token.tag]


def _leaf(token: "Token") -> Node:
    match token.type:
        case "code_inline":
            return ["code", token.content]
        case "fence" | "code_block":
            return ["pre", token.info.strip(), token.content.removesuffix("\n")]
        case "softbreak" | "hardbreak":
            return "\n"
        case "hr":
            return ["hr"]
        case "image":
            return f"![{token.content}]({token.attrs['src']})"
    return token.content
