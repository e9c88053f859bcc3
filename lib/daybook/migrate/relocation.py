"""Bringing a project's store to where it belongs: out of the work tree, or into a new .git."""

import os

from daybook import git
from daybook.common import files
from daybook.store import layout, userdata
from daybook.store.folder import Folder
from daybook.store.project import KNOWN_FOLDERS, Project

# What formats 1 and 2 left: in the work tree, and in our folder inside .git.
OLD_SIGNS = (f"{layout.INDEX}/catalog.db", f"state/{layout.IGNORES}", layout.FORMAT_FILE)
MIRROR = "mirror"
LINK_NOTE = "linked-store"  # where a link in the store's place led
MOVED = "state/moved"  # a hash of each file that was taken, so that it is taken only once


def is_due(project: Project) -> bool:
    return bool(project.store_before_git) or _is_in_work_tree(project)


def _is_in_work_tree(project: Project) -> bool:
    """A store that git delivered is a stranger's, and is only read."""
    old = project.folder / layout.SHARED
    if project.is_home:
        return False
    if any(os.path.exists(f"{project.state_dir}/{name}") for name in (MIRROR, LINK_NOTE)):
        return git.Tracked(old).is_known
    signs = [name for name in OLD_SIGNS if os.path.exists(f"{old}/{name}")]
    if not signs or git.text_of(old / layout.FORMAT_FILE) not in ("", "1", "2"):
        return False
    if old.is_symlink() and (project.store_dir / MOVED).exists():  # it stays for MemSearch
        return False
    return not all(map(git.Tracked(old).has, signs))


def follow_rename(project: Project) -> bool:
    """Returns whether the project's part of the user's data folder has a new name."""
    found = project.user_dir
    if not found.exists() or not userdata.is_misnamed(found, project.folder):
        return False
    project.claim()
    project.note_folders()
    return True


def run(project: Project, wait: float) -> str:
    """Returns a notice."""
    from daybook.migrate import format_2  # needed once in a store's life

    if not project.git_state_dir or project.store_before_git:
        project.claim()
    notice = ""
    with files.lock(project.store_dir / layout.LOCK, wait):
        project.note_folders()
        if earlier := project.store_before_git:
            _into_repository(project, Folder(earlier))
            notice = f"this project's memory moved into its repository, to {project.store_dir}"
        if _is_in_work_tree(project) and format_2.Move(project).run():
            notice = f"your private memory moved out of the work tree, to {project.store_dir}"
    return notice


def _into_repository(project: Project, earlier: Folder) -> None:
    import shutil  # these are needed once in a store's life

    from daybook.store import author, backup, config, merging

    new = Folder(project.store_dir)
    with files.lock(earlier.root / layout.LOCK):
        author.hand_over(earlier, new, None)
        names = git.text_of(project.user_dir / KNOWN_FOLDERS).splitlines()
        files.append_lines(project.state_dir / KNOWN_FOLDERS, names)
        if earlier.has(backup.NOTE) and not new.has(backup.NOTE):
            new.write(backup.NOTE, f"{backup.name_of(earlier.root)} moved".encode())
        config.merge(earlier.path(layout.SETTINGS), new.path(layout.SETTINGS))
        merging.take_all(earlier, new)
        shutil.rmtree(earlier.root)
