"""What a skill's markdown holds: its code, its prose and its pitfalls."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

_SHELLS = r"|(?:ba|z|fi|pw)?sh|shell.*|console|terminal|powershell|cmd"
_NOT_PROGRAMS = r"text|txt|plain.*|m(?:ark)?d(?:own)?|json\w*|ya?ml|toml|ini|diff|xml|html|csv"
# A program and more, or a script. Else it is a name.
_PROGRAM = r"""[a-z$/~][\w./~+-]*|"\$\S+"|[A-Z][a-z]+-[A-Z]\w+"""  # the last is PowerShell's
_SCRIPT = r"""(?:\./|(?:bin|scripts?)/)\S+(?<!/)|\S+\.(?:sh|ps1|bat)"?"""
_COMMAND = rf"(?s)\(?(?:[A-Z_]+=\S+ +)*(?:(?:{_SCRIPT})(?: .*)?|(?:{_PROGRAM}) +[^=:].*)"
_NOT_RUN = r"\S*\*\S*|\S+(?:\.(?!sh$|ps1$|bat$)\w+|\.\.\.)"  # a lone path, but no script's
_PITFALLS = r"(?i)\W*(?:\w+ )?pitfalls?\b.*"
_PARTS = ("list_item_open", "paragraph_open")


class Code(NamedTuple):
    text: str
    line: int
    is_inline: bool
    language: str = ""  # of a span, "sh" if the text says to run it

    @property
    def is_mentioned(self) -> bool:
        return self.is_inline and not self.language

    @property
    def is_shell(self) -> bool:
        if self.is_mentioned:
            return bool(re.fullmatch(_COMMAND, self.text)) and not re.fullmatch(_NOT_RUN, self.text)
        return bool(re.fullmatch(_SHELLS, self.language))

    @property
    def is_other_program(self) -> bool:
        return not self.is_inline and not re.fullmatch(f"{_SHELLS}|{_NOT_PROGRAMS}", self.language)

    @property
    def has_prompts(self) -> bool:
        return bool(re.search(r"(?m)^\$ ", self.text))

    @property
    def script(self) -> str:
        """Where some lines have a prompt, the others are output."""
        text = self.text.replace("\\\n", " ")
        return "\n".join(re.findall(r"(?m)^\$ (.*)", text)) or text


class Outline:
    def __init__(self, body: str) -> None:
        from markdown_it import MarkdownIt  # listing candidates does without it

        # HTML stays text, since an agent reads what a browser would hide.
        body = re.sub("</?(?:pre|code)>", "`", re.sub("(?m)^</?pre>$", "```", body))
        self._tokens = MarkdownIt("js-default").parse(body)
        self.code = list(self._code())
        self.pitfalls = list(self._pitfalls())  # the lines of each

    def _code(self) -> Iterator[Code]:
        line = 0
        for token in self._tokens:
            line = token.map[0] if token.map else line
            if token.type in ("fence", "code_block"):
                yield Code(token.content, line, False, "".join(token.info.lower().split()[:1]))
            before = ""
            for child in token.children or ():
                if child.type == "code_inline":
                    is_run = re.search(r"(?i)\brun $", before)
                    yield Code(child.content, line, True, "sh" if is_run else "")
                before = child.content

    @property
    def prose(self) -> list[str]:
        """Each paragraph, heading or cell, without its code."""
        inline = (token.children or () for token in self._tokens if token.type == "inline")
        texts = ([each.content for each in own if each.type == "text"] for own in inline)
        return [" ".join(" ".join(parts).split()) for parts in texts]

    def _pitfalls(self) -> Iterator[range]:
        """The list items, paragraphs and rows under a heading that names pitfalls."""
        section, end = "", 0  # the tag of that heading, and where the last pitfall ended
        for token, following in zip(self._tokens, self._tokens[1:], strict=False):
            if token.type == "heading_open" and not (section and token.tag > section):
                section = token.tag if re.fullmatch(_PITFALLS, following.content) else ""
            is_part = token.type in _PARTS or (following.type == "td_open" and token.tag == "tr")
            if section and is_part and token.map and token.map[0] >= end:
                end = token.map[1]
                yield range(*token.map)

    def only_refers(self, code: Code) -> bool:
        """Whether it is the start of a block's command, without what shows its effect."""
        start = f"{code.text} "
        return code.is_inline and any(line.startswith(start) for line in self._lines_of_blocks)

    @cached_property
    def _lines_of_blocks(self) -> list[str]:
        blocks = (each.script for each in self.code if each.is_shell and not each.is_inline)
        return [line.strip() for block in blocks for line in block.split("\n")]

    def is_in_a_pitfall(self, code: Code) -> bool:
        return any(code.line in lines for lines in self.pitfalls)
