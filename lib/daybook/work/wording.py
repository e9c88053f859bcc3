"""Reading the user's words with no model: what states a goal, and what is a chore.

The word lists are English. In another language a prompt is judged by its length and place alone.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from daybook.common.text import plain

_READ = 1500  # characters of a prompt or a reply
_OPENING = 160  # characters in which a prompt says what kind it is
_LEADING_WORDS = 7
_ADDRESS_PARTS = 3
_STEM = 5  # letters by which two forms of a word are matched
_LETTERS_A_WORD = 2  # in scripts that do not space their words
_PUNCTUATION = str.maketrans(dict.fromkeys("""!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~…’'""", " "))

_SMALL_WORDS = frozenset(
    """a about actually after again ah ahead all already also alright am an and any anything are as
    at awesome back be because been before bit both but by bye can cheers cool could d did didn do
    does doesn doing don done dont else everything excellent exit few fine first for from get give
    go going good got great had has have hello here hey hi hmm how i if in into is isn it its just
    keep know last latest let lets lgtm like ll look looks lot lovely m make makes many maybe me
    more morning much my need new next nice no nope not now of off oh ok okay on one ones only or
    other our out over perfect please pls quick re really right s see seem seems sense should so
    some sorry sounds still sure t take than thank thanks that the their them then there these they
    thing things think this those thx to today together too try ty up us ve very want was way we
    well were what when where which who why will with work worked working works would yeah yep yes
    yet you your yup""".split()
)
# The upkeep that every piece of work has, and that says nothing of what this one is for.
_CHORE_WORDS = frozenset(
    """add address amend answer branch broken bugbot build carry change changed changes check
    checkout ci code comment comments commit commited commits committed conflict conflicts continue
    copilot create description diff draft error errors fail failed failing fails failure failures
    feedback fix fixed fixes fmt force format git github issue issues leave left lint linter linting
    local main master meaningful merge merged message onto open origin pick plan pr proceed pull
    push pushed read rebase rebased reply resolve respond resume review reviewer reviewing reviews
    run ship squash staged start stash status stopped test tests uncommitted update valid""".split()
)
_TASK_WORDS = frozenset(
    """address broken comment comments conflict conflicts error errors fail failed failing fails
    feedback fix lint rebase review test tests""".split()
)
_UPKEEP_WORDS = frozenset(
    """bugbot conflicts copilot feedback lint linter linting merged pr rebase rebased review
    reviewing reviews severity""".split()
)
_UPKEEP_PHRASES = (
    *("this branch", "the branch", "our branch", "local branch", "the changes", "last commit"),
    *(
        "the comment",
        "parent branch",
        "other comments",
        "prior comments",
        "tests fail",
        "tests are fail",
    ),
)
_ASKING = frozenset("are did do does how is was what when where which who why".split())
_INQUIRING = frozenset("analyse analyze compare question reason understand wonder why".split())
WORK_NOUNS = ("branch", "pr ", "issue", "change", "goal", "feature", "ticket", "commit")
_BUILDING = frozenset(
    """add allow brainstorm build change convert create extract fix implement introduce make migrate
    move need port refactor remove rename replace rewrite split support switch want write""".split()
)
_DESCRIPTION = (
    r"\b(?:this|the) (?:branch|pr|pull request|change|feature|commit)(?: \S+)? "
    r"(?:add|implement|introduce|fixe|replace|move|remove|refactor|make|rename|switche|improve"
    r"|extract|update|enable)s\b"
    r"|\b(?:issue|ticket)(?: \S+)? (?:is about|asks for|wants|reports|requests|proposes|describes)"
    r"|\bthe goal (?:is|was)\b"
)
_RESUMING = frozenset("carry continue leave left pick proceed resume stopped".split())
_PREAMBLES = (
    *("ok, ", "okay, ", "ok ", "okay ", "so, ", "hey, ", "hi, ", "please "),
    *("can you ", "could you ", "can we ", "could we "),
)
# A rule opens a clause as an order, or says what must be. "It is never called" only describes.
_CLAUSE = r"(?:^|[,;:] |- )(?:(?:and|but|so|ok|okay|no|yes|also|please|just|let'?s|we|you)\W+)*"
_ORDER = r"never|always|do not|don'?t|keep|leave|avoid|stop|only|use|prefer|stick|go with"
_MUST = (
    r"must|(?:should|may|can)(?: not| never| always| only| stay| remain|n't)|(?:has|needs) to stay"
    r"|from now on|on purpose|deliberate|intentional|decided|off.limits|by hand"
    r"|is (?:generated|frozen)|we (?:agreed|chose)|i prefer"
)
_NO_RULE = r"(?:forget|know|think|see|understand|sure|remember|recall|have|going)\b"  # after either


def flat(text: str) -> str:
    """The start of a text on one line, without the marks that only lay markdown out."""
    lines = plain(text[:_READ]).split("\n")
    kept = [line.lstrip("#>").strip().removeprefix("- ") for line in lines if not _is_layout(line)]
    return " ".join(" ".join(kept).replace("**", "").split())


def _is_layout(line: str) -> bool:
    return line.lstrip().startswith("```") or not line.strip(' -|:─="')


def _prose_lines(text: str) -> list[str]:
    outside_code = "\n".join(text.split("```")[::2]).split("\n")
    return [line for line in outside_code if line and not line.startswith(("|", "#"))]


def prose(text: str) -> str:
    """Like `flat`, and without code blocks, tables and headings if there is anything else."""
    return flat("\n".join(_prose_lines(text[: 2 * _READ]))) or flat(text)


def _words(text: str) -> list[str]:
    spaced = [word for word in text[:_READ].lower().split() if "://" not in word]
    return " ".join(spaced).translate(_PUNCTUATION).split()


@lru_cache(maxsize=256)
def keywords(text: str) -> frozenset[str]:
    """The stems of the words that could name a subject."""
    found = (word for word in _words(text) if word not in _SMALL_WORDS and word not in _CHORE_WORDS)
    named = (word for word in found if len(word) > 1 and _has_letter(word))
    return frozenset(word[:_STEM].removesuffix("s") for word in named)


def _has_letter(word: str) -> bool:
    return word[0].isalpha() or any(map(str.isalpha, word))


def substance(text: str) -> int:
    """About how many words of a text are neither small talk nor a chore. A link counts as one."""
    count = len(keywords(text)) + int("://" in text)
    if text.isascii():
        return count
    unspaced = [letter for letter in text[:_READ] if "\u3040" <= letter <= "\ud7af"]
    return count + len(unspaced) // _LETTERS_A_WORD


def request(prompt: str) -> str:
    """A prompt without the slash command with which it may begin."""
    first, _, rest = prompt.strip().replace("\n", " \n", 1).partition(" ")
    is_command = first.startswith(("/", "$")) and first[1:2].isalpha() and "/" not in first[1:]
    return rest.lstrip(" -\n") if is_command else prompt.strip()


def is_small_talk(prompt: str) -> bool:
    """Such as "yes, go ahead"."""
    return len(prompt) <= _READ and _SMALL_WORDS.issuperset(_words(prompt))


def is_routine(prompt: str) -> bool:
    """Such as "thanks", "go on" and "commit this", which ask for no work of their own."""
    return not substance(prompt) and _TASK_WORDS.isdisjoint(_words(prompt))


def is_upkeep(prompt: str) -> bool:
    """Whether a prompt tends work that exists already, as a review or a rebase does."""
    words = _words(prompt[:_OPENING])
    if any(phrase in " ".join(words) for phrase in _UPKEEP_PHRASES):
        return True
    return not _UPKEEP_WORDS.isdisjoint(words)


def asks_to_build(prompt: str) -> bool:
    return not _BUILDING.isdisjoint(_words(prompt[:_OPENING])[:_LEADING_WORDS])


def is_pasted(prompt: str) -> bool:
    """Whether it opens with a diff, a command line or a log."""
    return not prompt[:1].isalpha() and not prompt.startswith(("`", '"', "1"))


def is_question(prompt: str) -> bool:
    """One that wants an answer. "Can you add a flag?" is a request."""
    words = [word for word in _words(prompt[:_OPENING]) if word not in ("q", "ok", "so", "and")]
    is_request = words[:2] in (["how", "about"], ["what", "about"], ["do", "not"])
    if not _INQUIRING.isdisjoint(words):
        return True
    return bool(words) and words[0] in _ASKING and not is_request and "?" in prompt


def is_rule(sentence: str) -> bool:
    said = sentence.lower().replace("’", "'")
    found = re.search(rf"{_CLAUSE}(?:{_ORDER})\b|\b(?:{_MUST})", said)
    if not found or "?" in said:
        return False
    return not re.match(_NO_RULE, said[found.end() :].lstrip())


def describes_work(sentence: str) -> bool:
    """Whether one of the agent's sentences says what a branch or an issue is about."""
    said = sentence.lower()
    return any(cue in said for cue in WORK_NOUNS) and bool(re.search(_DESCRIPTION, said))


def carries_on(prompt: str) -> bool:
    """Whether a prompt only asks to go on, such as "continue where we left off"."""
    return not _RESUMING.isdisjoint(_words(prompt)) and not substance(prompt)


def sentences(text: str) -> Iterator[str]:
    for line in text.split("\n"):
        yield from filter(
            None, re.split(r"(?<=[.?!])(?<!\d\.)(?<!e\.g\.)(?<!i\.e\.)(?<! vs\.)\s+", line.strip())
        )


def sentences_with(text: str, cues: tuple[str, ...]) -> Iterator[str]:
    """The sentences outside code blocks, from the lines that have any of the cues."""
    for line in "\n".join(text.split("```")[::2]).split("\n"):
        lower = line.lower()
        if any(cue in lower for cue in cues):
            yield from sentences(flat(line.strip("| ")))


def for_title(text: str) -> str:
    """From "ok, can you look at https://host/shop/issues/7" comes "look at shop/issues/7"."""
    while opening := next((each for each in _PREAMBLES if text.lower().startswith(each)), ""):
        text = text[len(opening) :].lstrip()
    return " ".join(map(_short_address, text.split()))


def _short_address(word: str) -> str:
    if not word.startswith(("http://", "https://")):
        return word
    return "/".join(word.rstrip("/").split("/")[2:][-_ADDRESS_PARTS:])
