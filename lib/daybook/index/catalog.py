"""The questions that the rest of daybook asks of the index."""

import math
import os
from collections.abc import Iterable
from sqlite3 import Connection
from typing import NamedTuple

from daybook.common.accounts import NAME, TITLE
from daybook.common.stamps import stamp
from daybook.index import languages, rows
from daybook.index.database import (
    ALL_KEYWORDS,
    CLOSES,
    COMMIT_KEYWORDS,
    COMMITS,
    CUT_KEYWORDS,
    ENDS_LINE,
    FROM_GIT,
    KEYWORDS,
    LISTED,
    MADE,
    OVERTURNS,
    RESTS_ON,
    Database,
    listed,
)
from daybook.index.document import Document
from daybook.store.entry import COMMIT, HANDOVER, LEARNED, OF_GIT
from daybook.store.finding import FACT, LESSON, NOTE, Finding

_PATHS = "replace('/' || docs.file || char(10) || docs.edited, char(10), '//') || '/'"
_TITLES = (NAME, TITLE)  # they name the hits of their conversation, and are none
_CUT_SHARE = 10  # for this many candidates from the entries, one may come from cut text
_COMMIT_SHARE = 4  # likewise
_COMMITS_COUNT_FOR = 1000  # documents at most, in how rare a word is


class Filter(NamedTuple):
    since: str = ""
    until: str = ""
    wing: str = ""
    file: str = ""  # a file or folder that the entry edited, or the file that holds the entry
    edited_in: str = ""  # a folder, by its whole path as the entries spell it
    chat: str = ""  # only the turns of this group or channel
    unasked: bool = False  # no rewound turn, no text that the journal cut, and no model's words
    with_notes: bool = False  # beside that, a model's notes on whole conversations
    branch: str = ""
    session: str = ""  # a whole id
    from_user: bool = False  # only the user's own words, and so only turns
    scripted: bool | None = None  # only the turns that no person typed, or only the others
    with_git: bool = False  # commits too. Where it is unasked, only reverts

    @property
    def has_commits(self) -> bool:
        return self.with_git and not (self.unasked or self.from_user or self.chat)

    @property
    def narrows(self) -> bool:
        """Whether it may leave out most of the entries."""
        return any(self._replace(unasked=False, with_notes=False, with_git=False))


def condition(where: Filter) -> tuple[str, list[str]]:
    """A filter as a test on `docs`, and the test's values."""
    given = {
        "docs.at >= ?": where.since,
        "docs.at < ? || 'Z'": where.until,
        "docs.wing = ?": where.wing,
        f"instr({_PATHS}, '/' || ? || '/')": where.file,
        "turn AND chat = '' AND instr(char(10) || edited, char(10) || ? || '/')": where.edited_in,
        "docs.chat = ?": where.chat,
        "docs.branch = ?": where.branch,
        "docs.thread = ?": where.session,
    }
    used = {test: value for test, value in given.items() if value}
    others = (*_TITLES, *(() if where.with_git else OF_GIT))
    tests = ["NOT docs.outdated", f"docs.kind NOT IN {others}", *used]
    if where.unasked:
        left_out = tuple(kind for kind in LEARNED if not (where.with_notes and kind == HANDOVER))
        tests.append(
            f"NOT docs.rewound AND NOT docs.cut AND docs.kind NOT IN {(*left_out, COMMIT)}"
        )
    if where.scripted is not None:
        tests.append("docs.scripted" if where.scripted else "NOT docs.scripted")
    if where.from_user:
        tests.append("docs.said != ''")
    if (where.unasked or where.from_user) and not where.chat:  # anybody may speak in a chat
        tests.append("docs.chat = ''")
    return " AND ".join(tests), list(used.values())


class Row(NamedTuple):
    """What ranking needs to know of a document."""

    id: int
    file: str
    entry: str
    at: str
    thread: str
    position: int
    turn: bool
    branch: str
    kind: str
    terms: str


class Filed(NamedTuple):
    file: str
    finding: Finding


class Counts(NamedTuple):
    files: int
    entries: int
    chunks: int
    backlog: int
    commits: int


class Catalog:
    def __init__(self, db: Database) -> None:
        self.db = db  # for the index's own modules, and those of the vectors
        db.create_views()

    @property
    def path(self) -> os.PathLike[str] | str | None:
        return self.db.path

    def close(self) -> None:
        self.db.close()

    def snapshot(self) -> Connection:
        """Within it, no other process changes an answer."""
        return self.db.transaction()

    def model(self) -> str:
        """The identity of the model that made the vectors."""
        return self.db.get("model")

    def totals(self, where: Filter) -> tuple[int, int]:
        """How many documents there are, and how many terms in them."""
        sql = """SELECT total(documents * weight), total(length * weight)
                 FROM (SELECT *, iif(name = ?, ?, 1) AS weight FROM files)"""
        count, length = self.db.run(sql, COMMITS, self._commit_weight(where)).fetchone()
        return round(count), round(length)

    def _commit_weight(self, where: Filter) -> float:
        """A long history must not decide which of the conversations' words are rare."""
        sql = "SELECT documents FROM files WHERE name = ?"
        count = self.db.one(sql, COMMITS) if where.has_commits else 0
        return min(_COMMITS_COUNT_FOR / count, 1.0) if count else 0.0

    def backlog(self) -> int:
        return int(self.db.one("SELECT count(*) FROM vectors WHERE data IS NULL"))

    def counts(self) -> Counts:
        own = f"SELECT id FROM docs WHERE file NOT IN {FROM_GIT}"
        return Counts(
            files=self.db.one(f"SELECT count(*) FROM files WHERE name NOT IN {FROM_GIT}"),
            entries=self.db.one(f"SELECT count(DISTINCT entry) FROM docs WHERE id IN ({own})"),
            chunks=self.db.one(f"SELECT count(*) FROM chunks WHERE doc IN ({own})"),
            backlog=self.backlog(),
            commits=self.db.one(f"SELECT count(*) FROM docs WHERE file IN {FROM_GIT}"),
        )

    def documents_by_file(self) -> dict[str, int]:
        return dict(self.db.run("SELECT name, documents FROM files"))

    def errors_by_file(self) -> dict[str, str]:
        return dict(self.db.run("SELECT name, error FROM files WHERE error != ''"))

    def sample(self, size: int, length: int, *, of_git: bool = False) -> list[str]:
        """The beginnings of about so many entries of any age, or of the newest commits."""
        sql = f"SELECT name FROM files WHERE documents AND (name IN {FROM_GIT}) = ? ORDER BY name"
        names = self.db.column(sql, of_git)
        names = names[:: math.ceil(len(names) / size) or 1]
        sql = """SELECT substr(text, 1, ?) FROM docs CROSS JOIN chunks ON doc = docs.id
                 WHERE file = ? AND first LIMIT ?"""
        each = size // max(len(names), 1)
        return [text for name in names for text in self.db.column(sql, length, name, each)]

    def frequency(self, term: str, where: Filter) -> int:
        """How many documents hold a term. One that stands only in cut text counts once."""
        sql = "SELECT count(*) FROM {0} WHERE {0} MATCH ?"
        forms = self._any_of([term])
        count = int(self.db.one(sql.format(KEYWORDS), forms))
        if weight := self._commit_weight(where):
            count += math.ceil(weight * self.db.one(sql.format(COMMIT_KEYWORDS), forms))
        if count or where.unasked:
            return count
        sql = f"SELECT EXISTS (SELECT 1 FROM {CUT_KEYWORDS} WHERE {CUT_KEYWORDS} MATCH ?)"
        return int(self.db.one(sql, forms))

    def _forms(self, terms: list[str]) -> list[str]:
        """The terms, and the words of the index whose stems they are."""
        each = (
            f"SELECT term FROM {name}_words WHERE term BETWEEN ?1 AND ?2" for name in ALL_KEYWORDS
        )
        sql = " UNION ".join(each)
        found = list(terms)
        for span in sorted({span for term in terms if (span := languages.range_of_forms(term))}):
            words = self.db.column(sql, *span)
            found += [word for word in words if languages.stem(word) in terms]
        return list(dict.fromkeys(found))

    def _any_of(self, terms: list[str]) -> str:
        """A term has no ASCII but letters and digits, so quotes make it text."""
        return " OR ".join(f'"{form}"' for form in self._forms(terms))

    def matching(self, terms: list[str], where: Filter, limit: int) -> list[int]:
        """The best documents that hold any of the terms."""
        if not terms:
            return []
        found = self._matching(KEYWORDS, terms, where, limit)
        if not where.unasked:
            found += self._matching(CUT_KEYWORDS, terms, where, limit // _CUT_SHARE)
        if where.has_commits:
            found += self._matching(COMMIT_KEYWORDS, terms, where, limit // _COMMIT_SHARE + 1)
        return found

    def _matching(self, table: str, terms: list[str], where: Filter, limit: int) -> list[int]:
        if where.from_user:
            return self._said(table, terms, where, limit)
        join, test, values = "", "1", list[str]()
        if where.narrows:  # else the join would cost more than the few rows that it drops
            join = f"CROSS JOIN docs ON docs.id = {table}.rowid"
            test, values = condition(where)
        sql = f"""SELECT {table}.rowid FROM {table} {join} WHERE {table} MATCH ? AND {test}
                  ORDER BY bm25({table}), {table}.rowid DESC LIMIT ?"""
        return self.db.column(sql, self._any_of(terms), *values, limit)

    def _said(self, table: str, terms: list[str], where: Filter, limit: int) -> list[int]:
        """Those in which the user said most of the terms. Any of its documents may have matched."""
        test, values = condition(where)
        held = "(SELECT count(*) FROM json_each(?) WHERE instr(said_terms, ' ' || value || ' '))"
        sql = f"""SELECT id FROM (
                      SELECT id, {held} AS held FROM docs WHERE {test} AND name IN (
                          SELECT name FROM {table} CROSS JOIN docs ON docs.id = {table}.rowid
                          WHERE {table} MATCH ?
                      )
                  ) WHERE held ORDER BY held DESC, id DESC LIMIT ?"""
        return self.db.column(sql, listed(self._forms(terms)), *values, self._any_of(terms), limit)

    def sessions(self, start: str, where: Filter) -> list[str]:
        """The conversations whose id begins like this."""
        test, values = condition(where)
        sql = f"SELECT DISTINCT thread FROM docs WHERE turn AND instr(thread, ?) = 1 AND {test}"
        return self.db.column(sql, start, *values)

    def conversation(self, session: str, chat: str = "") -> list[int]:
        """The first document of each of its turns that was not taken back, oldest first."""
        sql = """SELECT min(id) FROM docs WHERE thread = ? AND ? IN ('', chat)
                 AND turn AND NOT (cut OR rewound OR outdated)
                 GROUP BY entry ORDER BY at, position"""
        return self.db.column(sql, session, chat)

    def words_from(self, start: str) -> list[str]:
        """The terms that begin like this."""
        sql = f"SELECT term FROM {KEYWORDS}_words WHERE term BETWEEN ? AND ? || char(1114111)"
        return self.db.column(sql, start, start)

    def _rows(self, where: Filter, more: str, *more_values: object) -> list[Row]:
        test, values = condition(where)
        terms = "said_terms" if where.from_user else "terms"
        sql = f"SELECT {', '.join(Row._fields[:-1])}, {terms} FROM docs WHERE {test} AND {more}"
        found = self.db.run(sql, *values, *more_values)
        return [Row._make((*row[:-1], languages.stemmed(row[-1]))) for row in found]

    def rows_by_id(self, ids: Iterable[int], where: Filter) -> list[Row]:
        return self._rows(where, f"id IN {LISTED}", listed(ids))

    def rows_of_entry(self, entry: str, where: Filter) -> list[Row]:
        test = "(name = ? OR fingerprint = ?) AND entry = ? AND NOT cut ORDER BY id"
        return self._rows(where, test, entry, entry, entry)

    def openings(self, where: Filter, limit: int) -> list[Row]:
        """Each conversation's first turn, newest first, then each one's second, and so on."""
        # This leaves out a note that was merely saved on one of those days.
        dated = "(turn OR dated)"
        return self._rows(where, f"{dated} AND NOT cut ORDER BY position, at DESC LIMIT ?", limit)

    def newest(self, where: Filter, limit: int) -> list[Row]:
        return self._rows(where, "NOT cut ORDER BY at DESC, id DESC LIMIT ?", limit)

    def document(self, number: int) -> Document:
        return rows.load(self.db, number)

    def find(self, name: str) -> list[int]:
        """The documents with this id or chunk hash, present or former. Those with the id lead."""
        sql = """SELECT id FROM docs WHERE id IN (
                     SELECT id FROM docs WHERE name = ? OR fingerprint = ?
                     UNION SELECT doc FROM chunks WHERE hash = ?
                     UNION SELECT doc FROM former WHERE hash = ?
                 ) ORDER BY name != ? AND fingerprint != ?, outdated, cut, file, id"""
        return self.db.column(sql, name, name, name, name, name, name)

    def days_by_file(self, fingerprint: str) -> dict[str, str]:
        """Every file in which an entry stands, in any revision, and its date there."""
        sql = "SELECT file, substr(at, 1, 10) FROM docs WHERE fingerprint = ? ORDER BY file"
        return dict(self.db.run(sql, fingerprint))

    def successors(self) -> dict[str, str]:
        """For each entry that was replaced, the newest entry that replaces it."""
        sql = """SELECT coalesce(old.entry, replaced), successor FROM replacements AS new
                 LEFT JOIN docs AS old ON old.name = replaced OR old.fingerprint = replaced
                 ORDER BY +new.at, +new.id"""
        return dict(self.db.run(sql))

    def current(self, entry: str, where: Filter) -> Row | None:
        """The entry itself, or what has replaced it, if that is in force."""
        successors, chain = self.successors(), [entry]
        while (name := successors.get(chain[-1])) and name not in chain:  # hands make loops
            chain.append(name)
        found = self.rows_of_entry(chain[-1], where)[:1]
        return found[0] if self.in_force(row.id for row in found) else None

    def overturned(self, entries: Iterable[str]) -> dict[str, Row]:
        """For those that no longer hold, the newest entry in force that says what does."""
        sql = f"""SELECT target, by FROM links JOIN docs ON docs.id = doc
                  WHERE links.kind = ?1 AND target IN {LISTED} AND NOT (outdated OR rewound)
                  AND NOT (file IN {FROM_GIT} AND EXISTS (
                      SELECT 1 FROM links AS later WHERE later.kind = ?1 AND later.target = name
                  )) ORDER BY seconds"""
        links = self.db.run(sql, OVERTURNS, listed(entries)).fetchall()
        now = {by: self.current(by, Filter(with_git=True)) for by in {by for _, by in links}}
        return {old: row for old, by in links if (row := now[by])}

    def commits_made(self, entries: Iterable[str]) -> list[tuple[str, str]]:
        """Each of these turns with each start of a hash, and each subject, that it committed."""
        sql = f"""SELECT entry, target FROM docs CROSS JOIN links ON doc = docs.id
                  WHERE name IN {LISTED} AND links.kind = ?"""
        return self.db.run(sql, listed(entries), MADE).fetchall()

    def replacing_point(self, point: str) -> str:
        """The entry that replaces a note's point, if any does."""
        sql = "SELECT by FROM links WHERE kind = ? AND target = ?"
        return str(self.db.one(sql, ENDS_LINE, point) or "")

    def is_closed(self, conversation: str, entry: str) -> bool:
        """Whether a model saw another conversation finish the work that this entry left open."""
        sql = """SELECT 1 FROM links CROSS JOIN in_force ON in_force.id = doc
                 WHERE links.kind = ? AND target = ?
                 AND seconds >= (SELECT coalesce(max(seconds), 0) FROM docs WHERE name = ?)"""
        return bool(self.db.one(sql, CLOSES, conversation, entry))

    def in_force(self, numbers: Iterable[int]) -> set[int]:
        return set(self.db.column(f"SELECT id FROM in_force WHERE id IN {LISTED}", listed(numbers)))

    def withhold(self, lines: Iterable[tuple[str, int, int]]) -> None:
        """Each is a file, and the first and the last of its lines that are not to be told."""
        self.db.run_each("INSERT OR IGNORE INTO withheld VALUES (?, ?, ?)", lines)

    def findings(self, numbers: Iterable[int]) -> dict[int, list[Finding]]:
        """By document."""
        sql = f"""SELECT doc, {", ".join(Finding._fields)} FROM findings
                  WHERE doc IN {LISTED} ORDER BY id"""
        found: dict[int, list[Finding]] = {}
        for doc, *fields, triggers in self.db.run(sql, listed(numbers)):
            found.setdefault(doc, []).append(Finding._make((*fields, tuple(triggers.splitlines()))))
        return found

    def lessons(self, least: int = 0, most: int = -1) -> list[Filed]:
        """Those in force of at least this weight: the heaviest first, and then the newest."""
        return self._lessons("kind = ? AND weight >= ?", LESSON, least, most=most)

    def ended_lessons(self, start: str) -> list[Finding]:
        """Those of weight 0, replaced or not, in the sources whose names begin like this."""
        sql = """SELECT doc FROM findings AS f JOIN docs ON docs.id = doc
                 WHERE f.kind = ? AND weight = 0 AND instr(file, ?) = 1"""
        return [own[0] for own in self.findings(self.db.column(sql, LESSON, start)).values()]

    def lessons_called_for(self, keys: Iterable[str], most: int) -> list[Filed]:
        """Those that have the rarest of these triggers."""
        sql = f"""SELECT finding FROM triggers JOIN (
                      SELECT key, count(*) AS lessons FROM triggers
                      WHERE key IN {LISTED} GROUP BY key
                  ) USING (key) GROUP BY finding ORDER BY total(1.0 / lessons) DESC, finding DESC
                  LIMIT ?"""
        numbers = self.db.column(sql, listed(keys), most)
        return self._lessons(f"+kind = ? AND finding IN {LISTED}", LESSON, listed(numbers))

    def lessons_from(self, turns: Iterable[str], least: int) -> list[Filed]:
        """Those of at least this weight that rest on any of these turns."""
        test = f"doc IN (SELECT doc FROM links WHERE kind = ? AND target IN {LISTED})"
        return self._lessons(f"{test} AND weight >= ?", RESTS_ON, listed(turns), least)

    def _lessons(self, test: str, *values: object, most: int = -1) -> list[Filed]:
        sql = f"""SELECT file, {", ".join(Finding._fields)} FROM findings_in_force WHERE {test}
                  ORDER BY weight DESC, seconds DESC, finding DESC LIMIT ?"""
        return [
            Filed(file, Finding._make((*fields, tuple(triggers.splitlines()))))
            for file, *fields, triggers in self.db.run(sql, *values, most)
        ]

    def with_finding(self, kind: str, most: int) -> list[int]:
        """The documents that have one in force, the newest first."""
        sql = """SELECT DISTINCT doc FROM findings_in_force WHERE kind = ?
                 ORDER BY seconds DESC LIMIT ?"""
        return self.db.column(sql, kind, most)

    def has_finding_in_force(self, number: int) -> bool:
        return bool(self.db.one("SELECT 1 FROM findings_in_force WHERE doc = ?", number))

    def points(self, number: int) -> list[str]:
        """The lines of a note that are in force."""
        sql = "SELECT text FROM findings_in_force WHERE doc = ? AND +kind = ? ORDER BY line"
        return self.db.column(sql, number, NOTE)

    def lessons_of(self, kind: str, most: int) -> list[int]:
        """The documents of those that are told, the most often said first."""
        sql = """SELECT doc FROM findings_in_force WHERE kind = ? AND triggers != ''
                 AND (SELECT heading FROM docs WHERE id = doc) LIKE '% ' || ?
                 ORDER BY weight DESC, seconds DESC LIMIT ?"""
        return self.db.column(sql, LESSON, kind, most)

    def stated(self, but_in: str = "") -> list[str]:
        """The lines of the durable notes and the facts, other than those of one source."""
        sql = "SELECT text FROM findings_in_force WHERE kind IN (?, ?) AND wing = '' AND file != ?"
        return self.db.column(sql, NOTE, FACT, but_in)

    def is_own_and_as_read(self, file: str) -> bool:
        """Whether a source lies outside every work tree, and is still as the index read it."""
        sql = "SELECT path, signature FROM files WHERE name = ?"
        path, signature = self.db.run(sql, file).fetchone()
        return file.startswith("~") and bool(signature.startswith(f"{stamp(os.fsdecode(path))} "))
