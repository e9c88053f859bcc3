"""From an entry to its findings. It quotes and counts, and claims nothing of what words mean."""

import re
from collections.abc import Container, Iterator

from daybook import wordings
from daybook.common import sentences
from daybook.common.text import cut, one_line
from daybook.index import cues, links, telling, terms
from daybook.store import finding, handovers, journal, layout, learned, lessons
from daybook.store.entry import FAILED, HANDOVER, LEARNED, LESSON, Anchor, Entry, Remark
from daybook.store.finding import CODE, HOST, MODEL, USER, Finding
from daybook.store.journal import Section

# In characters
_QUOTE = 600
_OCCASION = 140
_ENDING = 400  # of a reply, in which a closing question is looked for
_LONGEST_PATH = 300

_INDENTED_LINES = 3
NAMES_A_SUBJECT = 2  # telling words, and so the greatest weight of a request
_TOKEN = r"[\w@~.+/\\-]+"
_FILE_NAME = r"(?:.*/)?(?:[\w@.+-]*\.[A-Za-z]\w*|\w+file|[A-Z]{6,})|.+/[\w-]+"


def of_fact(text: str) -> list[Finding]:
    return [Finding(finding.FACT, USER, text, triggers=file_names(text))]


def of_note(section: Section) -> list[Finding]:
    lines = ((name, line) for name, point in links.points_of(section) for line in point)
    return [
        Finding(finding.NOTE, USER, line, name, line=number, triggers=file_names(line))
        for number, (name, line) in enumerate(lines, section.body_line)
        if line.strip()
    ]


def of_host_note(section: Section) -> list[Finding]:
    """A list has a fact in each point. Else the section is one."""
    from daybook.redaction import redact  # no hook of ours has seen this text

    points = ["\n".join(point) for point in journal.points(section.text.split("\n"))]
    is_list = section.text.lstrip().startswith(("- ", "* "))
    texts = filter(str.strip, points if is_list else [section.text])
    return [Finding(finding.HOST_NOTE, HOST, cut(redact(text), 2 * _QUOTE)) for text in texts]


def of_learned(section: Section, source: str, forgotten: Container[str]) -> list[Finding]:
    """A lesson that a person has written, with no anchor, is a fact like any of theirs."""
    if section.anchor.kind == LESSON:
        return _of_lesson(section, forgotten)
    if section.anchor.kind in LEARNED:
        return _of_handover(section)
    if layout.HANDOVERS in source or layout.ACCOUNTS in source or section.lines[0].startswith("#"):
        return []
    by_hand = section._replace(anchor=Anchor(id="by hand", kind=LESSON))
    return of_fact(learned.lesson_in(by_hand).text)


def _of_lesson(section: Section, forgotten: Container[str]) -> list[Finding]:
    """A teammate's file may still quote a turn that was forgotten."""
    lesson = learned.lesson_in(section).without(forgotten)
    if not lesson:
        return []
    weight, detail = telling.weight_of(lesson), telling.detail_of(lesson)
    triggers = cues.triggers(lesson.text, lesson.when) if weight >= telling.CUED else ()
    if triggers and lesson.kind == lessons.TRAP:
        triggers += cues.commands(lesson.text, lesson.when)
    return [Finding(finding.LESSON, MODEL, lesson.text, detail, weight, triggers=triggers)]


def _of_handover(section: Section) -> list[Finding]:
    """It weighs 1 while work is left."""
    note = learned.handover_in(section)
    finder = MODEL if note.anchor.kind == HANDOVER else HOST
    is_open = note.status == handovers.OPEN or bool(note.left)
    found = [Finding(finding.HANDOVER, finder, section.entry.text, note.title, int(is_open))]
    if note.status == handovers.ABANDONED:
        paths = tuple(path.lower() for path in note.edited)
        found.append(Finding(finding.REVERTED, MODEL, f"{note.title}: {note.note}", triggers=paths))
    return found


def of_turn(entry: Entry) -> list[Finding]:
    """Also of an entry that a person or another tool wrote into a journal."""
    found = [_request(entry), *_rules(entry.prompt)]
    for remark in entry.remarks:
        found += [_remark(remark), *_rules(remark.text)]
    return [*found, *_open_items(entry)]


def _quote(text: str) -> str:
    return one_line(sentences.flat(text), _QUOTE)


def plan_title(plan: str) -> str:
    first = _quote(plan.lstrip().partition("\n")[0])
    return re.sub(r"(?i)^(?:\w+ )?plan: *", "", first)


def _request(entry: Entry) -> Finding:
    own = entry.prompt or entry.text.strip().partition("\n")[0]
    text, plan = _quote(sentences.without_command(own)), plan_title(entry.plan)
    opening = f"{plan} {text}"[:_OCCASION]
    words = terms.telling_words(wordings.beside_carrying_on(opening) or opening)
    weight = min(len(words), NAMES_A_SUBJECT)
    return Finding(finding.REQUEST, USER, text or _quote(own), plan, weight)


def _rules(message: str) -> Iterator[Finding]:
    """A slash command's text is a task, whatever it says."""
    is_command = sentences.without_command(message) != message.strip()
    if is_command or not wordings.may_hold_a_rule(" ".join(message.split())):
        return
    typed = sentences.typed(message)
    own = "\n".join(text for text, is_own in sentences.by_writer(message) if is_own)
    is_from_a_terminal = len(re.findall(r"(?m)^  +\S", own)) >= _INDENTED_LINES
    for n, sentence in enumerate(typed):
        rule, force = wordings.rule_in(sentence.text)
        if not rule or (is_from_a_terminal and force < wordings.STANDING):
            continue
        # The sentence before it may name its subject, and the one after may give the reason.
        near = [each.text for each in typed[max(n - 1, 0) : n + 2] if each.line == sentence.line]
        setting = " ".join(text for text in near if not sentences.is_question(text))
        before = setting.partition(sentence.text)[0]
        names = _whole_files(sentence.text) or _whole_files(before)
        yield Finding(finding.RULE, USER, rule, _quote(setting), force, triggers=names)


def _remark(remark: Remark) -> Finding:
    about = one_line(sentences.flat(remark.about), _OCCASION)
    said = Finding(finding.REMARK, USER, _quote(remark.text))
    if remark.kind == "message":
        return said._replace(detail="said while the agent worked")
    # A command that was refused may name any number of files, and the reason is about none.
    subject = remark.about if remark.kind == "answer" or about.startswith("edit ") else ""
    occasion = f"asked: {about}" if remark.kind == "answer" else f"refusing {about}"
    decides = 0 < len(remark.text) <= sentences.TYPED and not sentences.is_question(remark.text)
    return said._replace(
        detail=occasion.removesuffix("asked: ").strip(),
        weight=1,
        triggers=file_names(f"{remark.text} {subject}") if decides else (),
    )


def _open_items(entry: Entry) -> Iterator[Finding]:
    if entry.anchor.check == FAILED:
        failed = [f"`{run.text}` {run.error}" for run in entry.commands if run.failed]
        yield Finding(finding.FAILING, CODE, _quote("".join(failed[-1:])))
    yield from (Finding(finding.UNANSWERED, HOST, _quote(each)) for each in entry.unanswered)
    if not entry.unanswered and sentences.is_question(entry.reply):
        last = [each.text for each in sentences.split(entry.reply[-_ENDING:].rpartition("\n")[2])]
        first = next((n for n, text in enumerate(last) if sentences.is_question(text)), 0)
        yield Finding(finding.QUESTION, CODE, " ".join(last[first:]))
    yield from (Finding(finding.TASK, HOST, _quote(item)) for item in entry.open_items)


def file_names(text: str) -> tuple[str, ...]:
    """As they were written, but in lower case."""
    tokens = (token.rstrip(".-").lstrip("@") for token in re.findall(_TOKEN, text))
    paths = (token.replace("\\", "/").removeprefix("./") for token in tokens)
    return tuple(dict.fromkeys(path.lower() for path in paths if _is_file(path)))


def _is_file(token: str) -> bool:
    if token.isalpha() and token.islower() and not token.endswith("file"):  # most words
        return False
    return len(token) < _LONGEST_PATH and bool(re.fullmatch(_FILE_NAME, token))


def _whole_files(sentence: str) -> tuple[str, ...]:
    """A remark on one line of a file is a review of the code as it was then."""
    return file_names(re.sub(rf"{_TOKEN}:\d", "", sentence))
