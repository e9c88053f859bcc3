"""Making good what git has done to the store since daybook last ran."""

import re
from contextlib import suppress
from pathlib import Path

from daybook.common import files
from daybook.common.text import counted
from daybook.store import git, layout, links, tripwires
from daybook.store.absence import Cause, Inquiry
from daybook.store.author import PRIVATE_SUFFIX, Author
from daybook.store.folder import Folder
from daybook.store.mirror import SIGNS_OF_LIFE, TRIPWIRE_NOTE, Mirror
from daybook.store.news import News
from daybook.store.stash import Stash


class Recovery:
    """While nothing is missing, this lists two folders and starts no git."""

    def __init__(
        self,
        place: git.Place,
        folder: Folder,
        mirror: Mirror,
        author: Author,
        news: News,
        plan: Path,
    ) -> None:
        assert mirror.folder
        self._place = place
        self._folder = folder
        self._mirror = mirror
        self._author = author
        self._news = news
        self._plan = plan
        self._root = folder.root
        self._kept = mirror.folder
        self._stash = Stash(place, self._kept)

    def run(self) -> bool:
        """Whether any file of the store may have changed."""
        mirror = self._mirror
        mirror.is_the_store = mirror.has_lost_store() and self._stash.holds_store()
        if mirror.is_the_store:
            self._stand_in()
            return False
        mirror.away = mirror.recorded_away()
        has_work = self._kept.exists() and self._has_work()
        if has_work:
            self._repair()
        return has_work

    def _stand_in(self) -> None:
        if not self._stash.is_noted:
            where = f"Until you pop or drop that stash, daybook works in {self._kept}"
            self._news.add(f"{self._root} is in a git stash. {where}")
        self._stash.note()

    def _has_work(self) -> bool:
        if self._stash.is_noted or self._mirror.has_lost_store():
            return True
        missing, replaced = self._mirror.compare()
        is_as_recorded = missing == self._mirror.away == self._still_away(missing)
        return not is_as_recorded or any(map(self._was_overwritten, replaced))

    def _still_away(self, missing: set[str]) -> set[str]:
        """One that git tracks again did come back, and was then deleted."""
        return {name for name in missing & self._mirror.away if not self._place.tracks(name)}

    def _repair(self) -> None:
        try:
            with files.lock(self._kept.with_name("lock")):
                self._mirror.away = self._mirror.recorded_away()
                if self._stash.is_noted:
                    self._end_stash()
                missing, replaced = self._mirror.compare()
                inquiry, was_away = self._inquiry(), self._mirror.away
                self._settle(self._judge(missing, inquiry))
                for name in self._mirror.away - was_away:
                    self._follow_deletions(name, inquiry)
                self._sweep_again(was_away - self._mirror.away)
                for name in filter(self._was_overwritten, replaced):
                    self._rescue(name)
                self._mirror.record_away()
        except OSError:  # a sandbox may protect .git, and then the verdicts last for this run
            if self._mirror.has_lost_store():
                raise
            self._judge(self._mirror.compare()[0], self._inquiry())

    def _end_stash(self) -> None:
        """After a pop, what was written meanwhile goes on top of what came back."""
        if not self._mirror.has_lost_store():
            for name in self._stash.changed_since():
                if name not in self._mirror.away and not self._place.tracks(name):
                    links.link(self._kept / name, self._folder.home(name))
            if not self._plan.exists():  # the index came back too, with what was since removed
                files.write(self._plan, b"{}")
        self._stash.end()

    def _inquiry(self) -> Inquiry:
        is_lost = self._mirror.has_lost_store()
        was_cleaned = is_lost or tripwires.are_tripped(
            self._root, self._kept.with_name(TRIPWIRE_NOTE)
        )
        return Inquiry(self._place, self._kept, was_cleaned)

    def _judge(self, missing: set[str], inquiry: Inquiry) -> dict[str, Cause]:
        """Updates which journals are away, and gives the causes for the other files."""
        away = self._still_away(missing)
        causes = {}
        for name in missing - away:
            is_own = self._author.began(name)
            cause = inquiry.cause(name) if is_own or inquiry.was_cleaned else Cause.DELETED
            if is_own and cause is Cause.PUT_ASIDE:
                away.add(name)
            else:
                causes[name] = cause
        self._mirror.away = away
        return causes

    def _settle(self, causes: dict[str, Cause]) -> None:
        is_lost = self._mirror.has_lost_store()
        # The signs of life come last, so that a restore which is cut short is taken up again.
        for name in sorted(causes, key=lambda name: name in SIGNS_OF_LIFE):
            if causes[name] is not Cause.CLEANED:
                (self._kept / name).unlink(missing_ok=True)
            elif not self._folder.home(name).exists():
                links.link(self._kept / name, self._folder.home(name))
        restored = list(causes.values()).count(Cause.CLEANED)
        if is_lost and self._mirror.holds(layout.FORMAT_FILE):
            self._news.add(f"{self._root} had been removed, and was restored from {self._kept}")
        elif restored and not is_lost:
            what = f"{counted(restored, 'uncommitted file')} of {self._root}"
            self._news.add(f"git had removed {what}, now restored from {self._kept}")

    def _follow_deletions(self, name: str, inquiry: Inquiry) -> None:
        """Nothing is taken from git's version, because it may be a stranger's."""
        from daybook.store import journal  # slow to import, and most hooks do without it

        later = inquiry.later_version(name)
        if later is None:
            return
        with suppress(files.UnreadableError):
            saved = files.read(self._kept / name)
            text = saved.text
            for section in reversed(journal.parse(text)):
                if section.anchor.id and not journal.mentions_id(later, section.anchor.id):
                    text = journal.remove(text, section)
            files.write(self._kept / name, saved.encode(text))

    def _sweep_again(self, returned: set[str]) -> None:
        """Git's version of a journal still has what was forgotten while it was away."""
        paths = (self._folder.home(name) for name in returned)
        data = b"".join(path.read_bytes() for path in paths if path.is_file())
        swept = self._folder.read(layout.SWEPT).text.split()
        clear = [name for name in swept if f"id:{name}".encode() not in data]
        if clear != swept:
            self._folder.write(layout.SWEPT, "".join(f"{name}\n" for name in clear).encode())

    def _was_overwritten(self, name: str) -> bool:
        """Whether git put another's journal in the place of an ignored one of the same name."""
        if not layout.is_journal(name) or self._author.is_named_in(name):
            return False
        if not self._place.tracks(name) or not self._author.began(name):
            return False
        ours, theirs = (self._kept / name).read_bytes(), (self._root / name).read_bytes()
        ids = re.findall(rb"<!-- id:\w+", ours)
        return bool(ids and theirs.strip()) and not any(found in theirs for found in ids)

    def _rescue(self, name: str) -> None:
        new = self._author.next_name(name.partition(".")[0], PRIVATE_SUFFIX)
        self._author.begin(new)
        self._folder.write(new, (self._kept / name).read_bytes())
        (self._kept / name).unlink()
        self._news.add(f"git overwrote your {name} with another's. Your entries are now in {new}")
