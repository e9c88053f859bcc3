"""The public API. The reading commands call these methods too.

A method imports what only it needs, so that each command starts quickly.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from daybook import hosts
from daybook.arguments import LARGEST_COUNT, When, as_count, as_day, as_text, between
from daybook.common import limits, paths
from daybook.common.text import plain
from daybook.errors import BusyError, DaybookError, UsageError
from daybook.search.hit import Hit, Nearby
from daybook.store import register, settings, sources, tombstones
from daybook.store.store import Store

if TYPE_CHECKING:
    from daybook.index.catalog import Filter
    from daybook.index.refresh import Index
    from daybook.notes.correcting import Replaced
    from daybook.reflect.running import Wanted
    from daybook.search.expand import Expanded
    from daybook.work.pieces import Work

__all__ = ["Hit", "Memory"]
T = TypeVar("T")

_NAMED_FAILURES = 3
_TOPIC_MATCHES = 10
# Seconds for which another process may keep us from the index.
_INDEX_WAIT = 300
_FORGET_WAIT = 30


class Memory:
    """One project's memory. After each call, `notices` holds what a person should be told.

    With `chat`, the key of a group or a channel, it reads only the turns of that chat.
    """

    def __init__(self, project_dir: Path | str | None = None, *, chat: str | None = None) -> None:
        self._store = Store(project_dir)
        self._chat = as_text("chat", chat)
        self.notices: list[str] = []
        self.nearby = Nearby()  # after a search with no strong hit, words for another try

    @contextmanager
    def _call(self, *, takes_news: bool = True) -> Iterator[None]:
        """One public call, with the store open and its notices gathered."""
        self.notices = []
        try:
            self._store.open()
            self._finish_forgetting()
            yield
        finally:
            if not self._chat:
                news = self._store.notices.take() if takes_news else []
                of_store = [*news, *self._store.config.problems]
                self.notices[:] = dict.fromkeys([*of_store, *self.notices])

    def _finish_forgetting(self) -> None:
        """Act on tombstones that have arrived."""
        if tombstones.pending(self._store):
            from daybook.erase import forget

            with suppress(OSError, BusyError):
                forget.finish_pending(self._store)

    def path(self) -> Path:
        """The private store's folder."""
        with self._call():
            return self._store.root

    def _using(self, job: Callable[["Index"], T], wait: float | None = None) -> T:
        from daybook.index import refresh

        notices = [] if self._chat else self.notices  # the index's notices name files
        return refresh.using(self._store, notices, job, wait=wait or refresh.WAIT)

    def index(
        self, force: bool = False, *, progress: Callable[[int, int], object] | None = None
    ) -> dict[str, Any]:
        """Index everything, with no time budget, downloading the model if need be. Gives counts."""
        from daybook.vectors import upkeep

        with self._call():
            self._store.back_up()
            build = partial(upkeep.build, force=force, progress=progress, start=time.monotonic())
            built = self._using(build, _INDEX_WAIT)
        return built._asdict()

    def search(
        self,
        query: str,
        top_k: int = 5,
        now: When = None,
        *,
        since: When = None,
        until: When = None,
        wing: str | None = None,
        file: Path | str | None = None,
        mode: str | None = None,
        fusion: str | None = None,
        rerank: bool = False,
        branch: str | None = None,
        session: str | None = None,
        from_user: bool = False,
        all_projects: bool = False,
    ) -> list[Hit]:
        """The best entries, one hit each. `now` is what words such as "yesterday" count from.

        `session` may be the start of an id. `from_user` reads and gives only the user's words.
        `all_projects` adds every store that this user's hooks or imports have written to.
        """
        from daybook.search import search
        from daybook.search.pipeline import Asked, Retrievers, Where

        query, today = as_text("the query", query), as_day(now)
        if not query.strip():
            raise UsageError("the query is empty. Give a question or a few words")
        if mode is not None:
            settings.check("search.mode", mode)
        if fusion:
            settings.check("search.fusion", fusion)
        limit = as_count("the number of hits", top_k, least=1)
        asked = Asked(plain(query[: limits.QUERY]), today, limit)
        within = between(since, until, today)._replace(
            wing=plain(as_text("wing", wing)),
            file=self._project_path(file),
            chat=self._chat,
            branch=plain(as_text("branch", branch)).removeprefix("refs/heads/"),
            from_user=bool(from_user),
            with_git=True,
        )

        if all_projects and self._chat:
            raise UsageError("a shared chat searches only its own turns. Leave out --all-projects")

        def job(index: "Index") -> search.Answer:
            errors = list(index.catalog.errors_by_file().values())
            index.notices += [f"not indexed: {error}" for error in errors[:_NAMED_FAILURES]]
            if more := len(errors[_NAMED_FAILURES:]):
                index.notices.append(f"not indexed: {more} more, which `daybook list` names")
            only = within._replace(session=self._whole_session(index, session))
            return search.answer(asked, Where(index, only), retrievers)

        with self._call():
            if len(query) > limits.QUERY:
                self.notices.append(f"the query was cut to its first {limits.QUERY:,} characters")
            usual = self._store.settings.search
            retrievers = Retrievers(mode or usual.mode, fusion or usual.fusion, rerank)
            if all_projects:
                from daybook.search.across import Everywhere

                within = within._replace(session=plain(as_text("session", session)))
                answer = Everywhere(self._store, asked, within, self.notices).answer(retrievers)
            else:
                answer = self._using(job)
                if self._has_visitors() and session is None:
                    from daybook.search import visits

                    answer = visits.added_to(
                        answer, self._store, asked, within, retrievers, self.notices
                    )
        self.nearby = answer.nearby
        return answer.hits

    def _has_visitors(self) -> bool:
        return not self._chat and any(register.visitors(self._store))

    def _whole_session(self, index: "Index", given: str | None) -> str:
        from daybook.index import sessions
        from daybook.index.catalog import Filter

        if given is None:
            return ""
        start = plain(as_text("session", given))
        known = index.catalog.sessions(start, Filter(chat=self._chat))
        if start and not known and self._store.settings.milvus.team:
            return start  # it may be a teammate's
        return sessions.resolve(start, known)

    def _project_path(self, file: Path | str | None) -> str:
        project = self._store.project
        path = paths.portable(as_text("file", file), project.worktree, project.folder)
        private = sources.shown(self._store, sources.PRIVATE) + "/"
        if path.startswith(private):
            path = sources.PRIVATE + path.removeprefix(private)
        return plain(path.removeprefix("./").strip("/"))

    def why(self, path: Path | str, line: int | None = None, *, top_k: int = 5) -> list[Hit]:
        """The turns that wrote a file or one line of it. `path` may end in `:LINE`."""
        from daybook.why import answer, target

        limit = as_count("the number of hits", top_k, least=1)
        if line is not None and not isinstance(line, int):
            raise UsageError(f"the line must be a whole number, not {line!r}")
        with self._call():
            asked = target.find(self._store.project, as_text("the path", path), line)
            job = partial(answer.hits, target=asked, limit=limit, chat=self._chat)
            hits = self._using(job)
            has_writer = any(hit.session and hit.match == "strong" for hit in hits)
            if has_writer or not self._has_visitors():
                return hits
            from daybook.search import visits

            theirs = visits.about_file(self._store, asked.name, job, self.notices)
            return [*theirs, *hits][:limit]

    def _expanded(self, name: str) -> "Expanded":
        from daybook.search.expand import UnknownEntryError, expand, normal

        name = normal(name)
        try:
            return self._using(lambda index: expand(index, name, self._chat))
        except UnknownEntryError:
            from daybook.search import visits

            if self._has_visitors() and (found := visits.expanded(self._store, name, self.notices)):
                return found
            raise

    def expand(self, id: str) -> dict[str, Any]:
        """One whole entry, by its id or a chunk's hash: its `content` and its anchor's fields."""
        with self._call():
            found = self._expanded(id)
            self._note_opened(found.id)
            return found.to_json()

    def _note_opened(self, entry_id: str) -> None:
        from daybook.inject import record

        record.opened(self._store, entry_id)

    def transcript(
        self,
        target: Path | str,
        *,
        turn: str | None = None,
        context: int = 0,
        query: str | None = None,
        confined: bool = False,
    ) -> dict[str, Any]:
        """The conversation behind an entry or in a file: its `turns`, and the same as `text`.

        With `confined`, a host's file gives only the conversations that ran in this project.
        """
        from daybook.search import dialogue, passages, transcript

        store, chat = self._store, self._chat
        path = Path(as_text("the target", target)).expanduser()
        turn, query = as_text("turn", turn), as_text("the query", query)
        context = as_count("context", context, least=0)
        with self._call():
            if not chat and path.is_file():
                turns = transcript.of_file(store, path, confined=confined)
                if confined and not turns:
                    self.notices.append(transcript.NOT_HERE)
            elif not (turns := transcript.of_name(store, path, chat)):
                entry = self._entry_named(path)
                self._note_opened(entry.id)
                try:
                    turns = transcript.of_entry(store, entry, confined=confined, chat=chat)
                except transcript.UnavailableError as reason:
                    text = f"Only the journal entry can be shown: {reason}.\n\n{entry.content}"
                    return {"turns": [], "text": text}
                turn = turn or transcript.turn_of(entry, turns)
            text = ""
            if query:
                text, turns = passages.matching(turns, query)
                if not turns:
                    self.notices.append("no passage of this conversation has those words")
            elif turn:
                turns = dialogue.around(turns, turn, context)
            else:
                turns = dialogue.opening(turns, self.notices)
        text = text or "\n\n".join(map(dialogue.render, turns))
        return {"turns": [transcript.to_json(each) for each in turns], "text": text}

    def _entry_named(self, target: Path) -> "Expanded":
        if len(target.parts) == 1 and not target.suffix:
            return self._expanded(str(target))
        if self._chat:
            raise DaybookError("this chat has no such conversation. Try the entry's id")
        raise DaybookError(
            f"{target} does not exist, and there is no copy of it. Try the entry's id"
        )

    def remember(
        self,
        text: str,
        *,
        wing: str | None = None,
        replaces: str | None = None,
        everywhere: bool = False,
        quote: str | None = None,
    ) -> str:
        """Save a fact word for word, less any secret in it. Returns its id.

        With `everywhere` it is global: the user's own, for all their projects. So is what replaces
        a global fact. With a `quote` of what the user has just said, it is a lesson.
        """
        from daybook.capture import remembering

        text, wing = as_text("the fact", text), as_text("wing", wing)
        self._refuse_in_chat()
        with self._call():
            replaced = self._replaced(replaces, text) if replaces else None
            if quote is not None:
                from daybook.reflect import quoting

                name = replaced.id if replaced else ""
                said = remembering.Fact(text, wing, name, everywhere, as_text("the quote", quote))
                return quoting.remember(self._store, said, self.notices)
            everywhere = everywhere or bool(replaced and replaced.is_global)
            if everywhere and wing:
                raise UsageError("a global fact belongs to no wing. Leave that out")
            wing = "" if everywhere else wing or self._store.settings.wing
            stated = remembering.Fact(text, wing, everywhere=everywhere)
            if replaced:
                stated = stated._replace(
                    replaces=replaced.id, lines=replaced.lines, is_personal=replaced.is_personal
                )
            fact = remembering.remember(self._store, stated, hosts.agent(), self.notices)
            if fact.replaces and not everywhere:
                self._correct_notes(fact.replaces, fact.id, text)
        return fact.id

    def _replaced(self, name: str, correction: str) -> "Replaced":
        from daybook.notes import correcting

        return self._using(lambda index: correcting.meant(index, name, correction))

    def _correct_notes(self, old: str, new: str, text: str) -> None:
        from daybook.notes import proposals

        for note in proposals.correct(self._store, old, new, text):
            notice = f"{note} cites the old entry, so a correction waits in `daybook notes diff`"
            self.notices.append(notice)

    def reflect(
        self,
        *,
        session: str | None = None,
        since: When = None,
        newest: int | None = None,
        progress: Callable[[int, int], object] | None = None,
    ) -> dict[str, Any]:
        """Have a model read each conversation that is due: what was `saved`, and what `failed`.

        It calls the configured model, or else that of each conversation's host, and does not ask.
        """
        from daybook.reflect import running

        most = None if newest is None else as_count("the number of conversations", newest, least=1)
        wanted = self._to_reflect(session, since)._replace(newest=most)
        with self._call():
            return running.run(self._store, wanted, progress).to_json()

    def reflect_next(self, *, session: str | None = None, since: When = None) -> dict[str, Any]:
        """The `instructions` and `material` for the oldest one, and how many are `due`."""
        from daybook.reflect import running

        wanted = self._to_reflect(session, since)
        with self._call():
            given, count = running.offer(self._store, wanted)
        texts = (given.about.session, given.mark, given.instructions, given.text) if given else ()
        keys = ("session", "mark", "instructions", "material")
        return dict(zip_longest(keys, texts, fillvalue=""), due=count)

    def reflect_save(self, answer: str) -> dict[str, Any]:
        """Check a model's answer, and store what passes. `lessons` has the fate of each."""
        from daybook.reflect import running

        self._refuse_in_chat()
        with self._call():
            return running.save(self._store, as_text("the answer", answer)).to_json()

    def _to_reflect(self, session: str | None, since: When) -> "Wanted":
        from daybook.reflect.running import Wanted

        self._refuse_in_chat()
        first_day = between(since, None, as_day(None)).since
        return Wanted(plain(as_text("session", session)), first_day)

    def lessons(self, *, ended: bool = False) -> list[dict[str, Any]]:
        """Those in force, each with its evidence and whether it is told. With `ended`, all."""
        from daybook.reflect import listing

        self._refuse_in_chat()
        with self._call():
            return [each.to_json() for each in listing.of(self._store, with_ended=ended)]

    def keep_lesson(self, id: str, *, everywhere: bool = False) -> str:
        """Move a lesson into the notes, or among the global facts. Returns where it now stands."""
        from daybook.reflect import deciding

        with self._deciding():
            return deciding.keep(self._store, id, everywhere=everywhere)

    def drop_lesson(self, id: str) -> None:
        """End a lesson for good."""
        from daybook.reflect import deciding

        with self._deciding():
            deciding.drop(self._store, id)

    def undo_lesson(self, id: str) -> str:
        """Take back the last automatic change to a lesson. Returns what that was."""
        from daybook.reflect import deciding

        with self._deciding():
            return deciding.undo(self._store, id)

    def _deciding(self) -> AbstractContextManager[None]:
        self._refuse_in_chat()
        if hosts.agent():
            fix = "Ask the user to run that `daybook lessons` command in a terminal of their own"
            raise DaybookError(f"nothing was changed: this needs a person. {fix}")
        return self._call()

    def forget(self, id: str) -> list[str]:
        """Remove an entry from all that daybook keeps, unasked. Returns where traces remain."""
        from daybook.erase.forget import forget
        from daybook.search.expand import locate, normal

        name = normal(id)

        def job(index: "Index") -> list[str]:
            if self._chat:
                locate(index, name, self._chat)  # refuses an entry from elsewhere
            return forget(index, name)

        with self._call():
            return self._using(job, _FORGET_WAIT)

    def resume(
        self, query: str | None = None, *, branch: str | None = None, session: str | None = None
    ) -> dict[str, Any]:
        """The brief for a piece of work, as `text` and in parts. By default, this branch's."""
        from daybook.work import resume

        given = {"the query": query, "branch": branch, "session": session}
        meant = resume.Meant(*(as_text(what, value).strip() for what, value in given.items()))

        def brief(work: "Work") -> dict[str, Any]:
            return resume.run(work, meant, partial(self._about, work.timeline.index))

        with self._call():
            if not self._chat:
                self.notices += self._store.project.refusals()
            return self._on_work(brief)

    def _about(self, index: "Index", topic: str) -> list[str]:
        """The ids of the entries that match a topic strongly."""
        from daybook.index.catalog import Filter
        from daybook.search.pipeline import Asked, Retrievers, Where, recall

        asked = Asked(plain(topic[: limits.QUERY]), as_day(None), _TOPIC_MATCHES)
        usual = self._store.settings.search
        where = Where(index, Filter(chat=self._chat))
        found = recall(asked, where, Retrievers(usual.mode, usual.fusion))
        return [each.document.entry for each in found if each.is_strong]

    def log(
        self,
        top_k: int | None = None,
        *,
        branch: str | None = None,
        since: When = None,
        until: When = None,
        file: Path | str | None = None,
        now: When = None,
        open: bool = False,
    ) -> list[dict[str, Any]]:
        """Conversations, the last active first: ten, or with `since` all.

        With `open`, all that left work which nothing has settled since.
        """
        from daybook.work import log

        wanted = self._wanted(branch, since, until, file, now)
        if top_k is None:
            top_k = LARGEST_COUNT if since or open else log.USUAL_COUNT
        count = as_count("the number of conversations", top_k, least=1)
        with self._call():
            chosen = log.with_open_work if open else log.conversations
            listing = partial(chosen, wanted=wanted, count=count)
            return [each._asdict() for each in self._on_work(listing, with_chats=True)]

    def standup(
        self,
        *,
        branch: str | None = None,
        since: When = None,
        until: When = None,
        file: Path | str | None = None,
        now: When = None,
    ) -> dict[str, Any]:
        """The user's own `work` in a period, and the same as `text`. By default, the last day's."""
        from daybook.work import standup

        wanted = self._wanted(branch, since, until, file, now)
        with self._call():
            return self._on_work(lambda work: standup.of(work, wanted, as_day(now))).to_json()

    def _on_work(self, job: Callable[["Work"], T], *, with_chats: bool = False) -> T:
        from daybook.index.timeline import Timeline
        from daybook.work.pieces import Work

        chat = self._chat
        return self._using(lambda index: job(Work(Timeline(index, chat, with_chats=with_chats))))

    def _wanted(
        self, branch: str | None, since: When, until: When, file: Path | str | None, now: When
    ) -> "Filter":
        days = between(since, until, as_day(now))
        return days._replace(branch=plain(as_text("branch", branch)), file=self._project_path(file))

    def forget_session(self, session: str) -> list[str]:
        """The same for a whole conversation, which may be named by the start of its id."""
        from daybook.erase import forget_session

        start = plain(as_text("session", session))

        def job(index: "Index") -> list[str]:
            return forget_session.carry_out(index, forget_session.preview(index, start, self._chat))

        with self._call():
            return self._using(job, _FORGET_WAIT)

    def forget_all(self) -> list[str]:
        """The same for the project's whole private memory, with its backups."""
        from daybook.erase import forget_all

        self._refuse_in_chat()
        with self._call():
            return forget_all.carry_out(self._store)

    def share(self, *, journals: bool = False) -> dict[str, Any]:
        """Copy what is new of the conclusions into .memsearch/, unasked. Gives its `files`."""
        from daybook import share

        self._refuse_in_chat()
        with self._call():
            plan = share.plan(self._store, journals=journals)
            share.carry_out(self._store, plan)
        return plan.to_json()

    def _refuse_in_chat(self) -> None:
        if self._chat:
            raise UsageError("that reaches the whole memory, so a shared chat cannot do it")

    def view(
        self, output: Path | str | None = None, *, since: When = None, until: When = None
    ) -> dict[str, Any]:
        """Write the page in which a person reads the memory. Gives its `path` and what it has."""
        from daybook.view import reading, writing

        self._refuse_in_chat()
        path = None if output is None else Path(as_text("output", output))
        asked = reading.Days(*between(since, until, as_day(None))[:2])
        with self._call(takes_news=False):  # the page marks nothing as seen
            return writing.write(self._store, path, asked, self.notices)._asdict()

    def wake_up(self, wing: str | None = None) -> str:
        """What an agent is told at the start of a session."""
        from daybook.index.timeline import Timeline
        from daybook.inject import wakeup

        wing = as_text("wing", wing)

        def compose(index: "Index") -> str:
            if (host := hosts.agent()) in hosts.NAMES:
                index.withhold_loaded(hosts.get(host))
            timeline = Timeline(index, self._chat, unasked=True)
            return wakeup.compose(timeline, wing or self._store.settings.wing).text

        with self._call():
            return self._using(compose)
