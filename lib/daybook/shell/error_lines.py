"""What makes two errors the same: their words, without paths, line numbers and process ids.

The quick tool hook uses this, so it uses text methods and no patterns.
"""

Sign = tuple[str, ...]

_READ = 6_000  # characters at each end of an output
_LINE = 400
_MOST = 12  # signs of one output
_LEAST_WORDS = 2
_KEY_WORDS = 12  # a journal keeps only the start of an error's line
_PORT_DIGITS = 4  # a longer one was most likely picked at random
_AROUND = "\"'`‘’“”()[]{}<>,;:.!?*="
_BETWEEN = str.maketrans(dict.fromkeys("\"'`‘’“”()[]{}<>,;:.!?*=/\\|#", " "))
_BEFORE_A_CODE = ("port", "status", "code", "http", "errno")

_TROUBLE = (
    *("error", "err!", "exception", "fatal", "panic", "fail", "cannot", "can't", "could not"),
    *("couldn't", "unable", "not found", "no such", "denied", "not permitted", "refused"),
    *("unknown", "unrecognized", "invalid", "undefined", "missing", "timed out", "not allowed"),
    *("unsupported", "not supported", "already in use", "rejected", "must ", "requires"),
    *("not set", "not installed", "no module", "locked", "conflict", "expired", "unauthorized"),
)
# Lines that report on tests or quote code. The same test can fail for any number of reasons.
_NO_ERROR = (
    *("--- ", "=== ", "FAIL\t", "FAIL ", "PASS", "ok ", "File ", "at ", "raise ", "throw "),
    *("assert ", "return ", "if ", "except ", "//", "# ", "> ", "+", "-", "warning", "hint:"),
    *("npm warn", "npm WARN", "<tool_use_error>"),
)
# Slips in the code that was just written. The message says what to do.
_OWN_FIX = (
    *("and not used", "is unused", "unused import", "unused variable", "never used"),
    *("properly formatted", "syntax error", "syntaxerror", "indentationerror", "redeclared"),
    *("lines are duplicate", "arguments in call", "assignment mismatch"),
    *(", make it ", ". use ", "can replace", "can be replaced"),
)
_NO_MESSAGE = ("for more information", "for details", "complete log", " characters cut …]")
# A line of only these words tells that something failed, and not what.
_GENERAL = frozenset(
    """a abort aborted aborting above access all an and another are assert assertion assertionerror
    at bash be been below build by call can cannot cat cd check checks child code command commands
    compilation compile complete completed could deadline denied details did directory due during
    elifecycle enoent err errno error errors eval exceeded exception execution exist exit exited
    expected fail failed failing failure failures false fatal file files following for found from
    got grep handling has have in info information internal invalid is issue issues it job last
    lifecycle line lint log ls make many more most no non none not npm occurred of on one open
    operation or os out output passed permission permitted pnpm previous problem problems process
    recent recipe result returned rg run running script sed see sh skipped some something stat
    status step stop such suites target task terminated test tests the this timed to too total
    traceback true try unexpected unknown usage verbose want warning warnings was went while with
    wrong yarn zero zsh context undefined but""".split()
)


def in_output(output: str) -> dict[Sign, str]:
    """Each specific error, with the line that states it."""
    if len(output) > 2 * _READ:
        output = f"{output[:_READ]}\n{output[-_READ:]}"
    found: dict[Sign, str] = {}
    for line in output.splitlines():
        line = _message(line[:_LINE])
        if _is_trouble(line) and (sign := _sign(line)):
            found.setdefault(sign, line)
            if len(found) == _MOST:
                break
    return found


def key(sign: Sign) -> str:
    return " ".join(sign[:_KEY_WORDS])


def telling(sign: Sign) -> list[str]:
    """The words that set it apart from other errors."""
    return [word for word in sign if word not in _GENERAL and word[1:] and not word.isdecimal()]


def _message(line: str) -> str:
    """Without colours, and without the name of a task that a runner puts before each line."""
    if "\x1b[" in line:
        first, *rest = line.split("\x1b[")
        line = first + "".join(part.lstrip("0123456789;")[1:] for part in rest)
    line = line.strip()
    label, _, rest_of_line = line.partition("] ")
    if line.startswith("[") and label[1:2].islower() and " " not in label:
        return rest_of_line.strip()
    return line


def _is_trouble(line: str) -> bool:
    lower = line.lower()
    if line.startswith(_NO_ERROR) or any(words in lower for words in _OWN_FIX + _NO_MESSAGE):
        return False
    place = line.partition(": ")[0]
    is_diagnostic = "." in place and " " not in place and place.rpartition(":")[2].isdecimal()
    return is_diagnostic or any(word in lower for word in _TROUBLE)


def _sign(line: str) -> Sign:
    if "***" in line:  # make names the target that failed, whatever the cause
        line = line.partition("[")[0] + line.rpartition("]")[2]
    sign = _words(line, with_files=False)
    if len(sign) >= _LEAST_WORDS and not telling(sign):  # as in "no such file", the file matters
        sign = _words(line, with_files=True)
    return sign if _is_specific(sign) else ()


def _is_specific(sign: Sign) -> bool:
    return len(sign) >= _LEAST_WORDS and bool(telling(sign))


def _words(line: str, with_files: bool) -> Sign:
    words: list[str] = []
    for token in line.lower().split():
        if _is_place(token):
            continue
        if _is_path(token):
            name = token.strip(_AROUND).replace("\\", "/").rpartition("/")[2]
            if with_files and name:
                words.append("".join(letter for letter in name if not letter.isdecimal()))
            continue
        for word in token.translate(_BETWEEN).split():
            is_code = bool(words) and words[-1] in _BEFORE_A_CODE and word.isdecimal()
            if is_code or _is_port(token, word) or not _varies(word):
                words.append(word)
    return tuple(words)


def _is_place(token: str) -> bool:
    """Such as `cart.py:12:` or `cart.ts(12,5):`."""
    name, _, rest = token.strip(_AROUND).replace("(", ":").partition(":")
    suffix = name.rpartition(".")[2]
    return "." in name and suffix.isalpha() and len(suffix) < 5 and rest[:1].isdecimal()


def _is_path(token: str) -> bool:
    """The name of a package, such as `@scope/name` or `encoding/json`, is none."""
    bare = token.strip("\"'`‘’“”()[]{}<>,;:").replace("\\", "/")
    if "/" not in bare or "://" in bare:
        return False
    return bare.startswith(("/", ".", "~")) or bare.count("/") > 1 or "." in bare


def _is_port(token: str, word: str) -> bool:
    address = token.rstrip(_AROUND)
    is_address = address.count(".") == 3 or "::" in address or "localhost" in address
    fits = word.isdecimal() and 1 < len(word) <= _PORT_DIGITS
    return is_address and fits and address.endswith(f":{word}")


def _varies(word: str) -> bool:
    """A number, a time, a hash or an address, and not a code such as TS2345."""
    if word.isalpha():
        return False
    if not word[0].isalpha() and not word.lstrip("-_@")[:1].isalpha():
        return True
    digits = sum(letter.isdecimal() for letter in word)
    return digits > 4 or (len(word) > 6 and not word.strip("0123456789abcdef-"))
