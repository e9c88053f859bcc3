"""What git sees of the store: nothing, or with `share` the journals and notes."""

from collections.abc import Iterator

from daybook.common.text import plain
from daybook.errors import DaybookError
from daybook.store import ignores, layout
from daybook.store.author import Author
from daybook.store.config import Config
from daybook.store.folder import Folder
from daybook.store.mirror import Mirror
from daybook.store.news import News
from daybook.store.trust import Trust

_ATTRIBUTES = ".gitattributes"
_MERGE_RULE = b"forgotten.md merge=union\n"
_TURN_ON = "`daybook config set share true`"
_TURN_OFF = "`daybook config set share false --scope local`"
_WAITING = (
    "`share` is on, but git does not see your journals yet. "
    f"To redact them and share them, past ones too, run {_TURN_ON}"
)
_CHECKED_AT_ONCE = 100_000  # bytes of past text that a hook has the time to check for secrets


class Sharing:
    """The `share` setting is a wish. The store is shared once the mark in state/ says so."""

    def __init__(
        self,
        config: Config,
        folder: Folder,
        mirror: Mirror,
        trust: Trust,
        author: Author,
        news: News,
    ) -> None:
        self._config = config
        self._folder = folder
        self._mirror = mirror
        self._trust = trust
        self._author = author
        self._news = news
        self._ignores = ignores.Ignores(folder)

    @property
    def is_on(self) -> bool:
        return self._is_marked() and self._is_wanted()

    def _is_marked(self) -> bool:
        mark = layout.SHARED_MARK
        return self._folder.has(mark) and not self._folder.is_tracked(mark)

    def _is_wanted(self) -> bool:
        return self._config.settings.share or self._has_git_taken_the_setting()

    def _has_git_taken_the_setting(self) -> bool:
        """A branch from before the store, or a stash, does not turn sharing off."""
        if self._config.origins["share"] != "default" or not self._is_marked():
            return False
        was_in_file = self._folder.read(layout.SHARED_MARK).text in ("project", "")
        is_file_gone = not (self._folder.root / layout.SETTINGS).exists()
        return was_in_file and is_file_gone and self._ignores.rules != ignores.SHOW_SHARED

    def _is_the_repositorys_wish(self) -> bool:
        is_in_file = self._config.origins["share"] == "project"
        return is_in_file and self._folder.is_tracked(layout.SETTINGS)

    def is_put_aside(self, name: str) -> bool:
        """Whether a file is with the store on another branch, so a new one would be in its way."""
        place = self._folder.place
        if not place or not self.is_on:  # git overwrites an ignored file without a word
            return False
        if self._folder.has(name) or place.tracks(name) or place.tracks(layout.IGNORES):
            return False
        path = f":(literal){place.prefix}{name}"
        return bool(place.repository.ask("log", "--all", "--full-history", "-1", "--", path))

    def check_at_hand(self, name: str) -> None:
        if self.is_put_aside(name):
            problem = f"{name} is with the store on another branch, or in a stash"
            raise DaybookError(f"{problem}. Switch back or pop it, and then try again")

    def is_of_format_1(self) -> bool:
        return self._ignores.are_of_format_1

    def hide(self) -> None:
        """Keep what is private from git, before anything is put in the store."""
        is_on = self.is_on
        is_adopted = not is_on and self._is_adopted()
        self._ignores.exclude(everything=not is_on and not is_adopted)
        if self._mirror.is_the_store:
            return
        # A shared store's is on a branch or in a stash, and a new one would be in its way.
        if not is_on and not self._ignores.exist and not self._ignores.are_tracked:
            self._ignores.write(ignores.HIDE_OURS if is_adopted else ignores.HIDE_ALL)
            if self._folder.is_tracked("memory") and not self._config.settings.share:
                fact = f"git tracks journals in {self._folder.root}, and will not see new ones"
                self._news.once(f"{fact}. To share them, run {_TURN_ON}")
        for name in layout.PRIVATE_FOLDERS:
            self._ignores.hide_folder(name)
        if not is_on and not is_adopted and self._ignores.rules != ignores.HIDE_ALL:
            for name in layout.JOURNAL_FOLDERS:
                self._ignores.hide_folder(name)

    def _is_adopted(self) -> bool:
        """Whether the user has a store of their own making, which git sees as it always did."""
        if self._folder.place and not self._folder.place.prefix and self._ignores.exist:
            return self._trust.granted
        if self._ignores.exist:
            return self._ignores.rules == ignores.HIDE_OURS and not self._ignores.are_tracked
        is_new_to_us = self._folder.has("memory") and not self._folder.has("state")
        return is_new_to_us and not self._folder.is_tracked("memory")

    @property
    def is_behind(self) -> bool:
        """Whether `follow` would turn sharing on or off."""
        if self._mirror.is_the_store:
            return False
        return not self._is_wanted() if self._is_marked() else self._may_start()

    def follow(self) -> None:
        """Bring the files in line with the setting. The caller holds the store's write lock."""
        if not self.is_behind:
            if self.is_on and not self._mirror.is_the_store:
                self._take_over()
        elif self._is_marked():
            self._stop()
        else:
            self._start()

    def _may_start(self) -> bool:
        if not self._config.settings.share or self._folder.has(layout.SHARED_MARK):
            return False
        if not self._is_the_repositorys_wish():
            return self._is_past_free_of_secrets()
        # Somebody else decided. That never shows what the user wrote in private.
        is_plain = self._trust.granted or self._ignores.are_tracked
        return is_plain and not any(self._private_past())

    def _private_past(self) -> Iterator[str]:
        """What was written while git saw nothing, and would be shown with the rest."""
        root = self._folder.root
        for pattern in ("PROJECT.md", "memory/**/*.md", "wings/**/*.md"):
            for path in root.glob(pattern):
                name = path.relative_to(root).as_posix()
                if not self._folder.is_tracked(name) and not self._author.is_named_in(name):
                    yield name

    def _is_past_free_of_secrets(self) -> bool:
        from daybook.redaction import redact  # slow to import, and seldom needed here

        past = [self._folder.root / name for name in self._private_past()]
        past = [path for path in past if path.is_file()]
        if sum(path.stat().st_size for path in past) > _CHECKED_AT_ONCE:
            return False
        texts = (plain(path.read_bytes().decode(errors="replace")) for path in past)
        return all(redact(text) == text for text in texts)

    @property
    def awaits_redaction(self) -> bool:
        """The user turned `share` on, and git sees nothing until somebody calls `start`."""
        return self._is_waiting() and not self._is_the_repositorys_wish()

    def start(self) -> None:
        """Show git the journals, past ones too. The caller has redacted them and holds the lock."""
        if self._config.settings.share and not self._is_marked():
            if self._ignores.rules == ignores.HIDE_ALL and self._ignores.are_tracked:
                self._ignores.write(ignores.SHOW_SHARED)
            self._start()

    def _start(self) -> None:
        if self._trust.granted:
            self._trust.claim_store()
        self._name_the_writer()
        # Files that git is shown must be the user's doing, or they would collide with a pull.
        origin = self._config.origins["share"]
        is_for_commit = origin == "project" and not self._is_the_repositorys_wish()
        if not self._ignores.are_tracked:
            self._ignores.write(
                ignores.SHOW_SHARED if is_for_commit else ignores.SHOW_SHARED_LOCALLY
            )
            if not self._folder.has(_ATTRIBUTES) and not self._folder.is_tracked(_ATTRIBUTES):
                self._folder.write(_ATTRIBUTES, _MERGE_RULE)
        for name in layout.JOURNAL_FOLDERS:
            self._ignores.show_folder(name)
        self._folder.write(layout.SHARED_MARK, origin.encode())
        self.hide()

    def _name_the_writer(self) -> None:
        """Two people's private journals for one day have the same name."""
        begun = self._author.begun()
        for name in sorted(self._private_past(), key=len):
            path = self._folder.root / name
            if name in begun or path.match("memory/????-??-??.md") or path.match("*/*/memory.md"):
                self._make_own(name)

    def _take_over(self) -> None:
        """In a copy of a project, rename the journals to which the original may still be adding."""
        begun = self._author.begun()
        if begun and not self._author.is_named_in(begun[-1]):
            for name in begun:
                is_theirs = not self._author.is_named_in(name) and self._folder.has(name)
                if is_theirs and not self._folder.is_sealed(name):
                    self._make_own(name)

    def _make_own(self, name: str) -> None:
        folder, _, file = name.rpartition("/")
        new = self._author.next_name(f"{folder}/{file.partition('.')[0]}", self._author.suffix)
        self._author.begin(new)
        self._folder.rename(name, new)

    def _stop(self) -> None:
        if self._ignores.exist and not self._ignores.are_tracked:
            self._ignores.write(ignores.HIDE_ALL)
        self._folder.remove(layout.SHARED_MARK)
        self.hide()

    def announce(self) -> None:
        """Say once what git is shown without the user's asking, and what it is not."""
        if self._is_the_repositorys_wish() and self._may_start():
            fact = "this repository shares its journals, so git will see yours too"
            self._news.once(f"{fact}. To keep yours private, run {_TURN_OFF}")
        elif self._is_waiting():
            self._news.once(_WAITING)
        is_unusual = self._ignores.exist and not self._ignores.are_ours
        if is_unusual and self._news.is_first_time("\n".join(self._ignores.rules)):
            for warning in self._exposures():
                self._news.add(warning)

    def warnings(self) -> list[str]:
        """Where what git sees differs from what `share` says. This starts git."""
        waiting = [_WAITING] if self._is_waiting() else []
        return waiting + self._exposures()

    def _is_waiting(self) -> bool:
        return self._config.settings.share and not self._is_marked() and not self._may_start()

    def _exposures(self) -> list[str]:
        place, root = self._folder.place, self._folder.root
        if not place or not root.is_dir() or self._mirror.is_the_store:
            return []
        from daybook.store import exposure  # most hooks do without it

        may_see_journals = self._is_wanted() or self._is_adopted()
        return exposure.warnings(place, root, may_see_journals=may_see_journals)
