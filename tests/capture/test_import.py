"""A long import is shared among processes, and stores what a single one would."""

from helpers import Project, holding
from written import long_text

from daybook.capture import importer
from daybook.index import refresh

SECRET = "Xk29-vq7T-m4Lp"


def history(project):
    """Enough for workers to read the conversations, and then the journals."""
    for number in range(90):
        chat = project.chat()
        chat.at = f"2026-03-{28 - number % 28:02}T10:{number % 60:02}:00Z"
        for part in ("first", "second"):
            chat.ask(f"The {part} part of job {number}").say(long_text(f"quokka{number}"))
    chat.ask(f"Does {SECRET} work?").say("It does.")
    chat.fork().ask(f"Set password={SECRET} there").say("Set.")
    return chat.path.parent


def stored(project):
    files = (*project.root.glob("memory/*"), *project.root.glob("transcripts/*"))
    sql = "SELECT file, name, first_line, terms FROM docs ORDER BY file, first_line, cut, terms"
    rows = refresh.inspecting(project.store, [], lambda ix: ix.catalog.db.run(sql).fetchall())
    return {path.name: path.read_text() for path in files}, rows


def test_the_command_and_the_library_store_and_index_the_same(project, tmp_path):
    folder = history(project)
    assert project.json("import", folder)["added"] == 182
    assert len(project.finds("quokka41")) == 2
    alone = Project(tmp_path / "alone").init()
    importer.run(alone.store, [folder])
    alone.memory.log()
    assert stored(alone) == stored(project)
    assert len(stored(project)[1]) >= 182
    assert holding(f"password={SECRET}", project.root) == []


def test_each_conversation_is_read_from_the_worktree_in_which_it_ran(project, tmp_path):
    project.git("worktree", "add", "-q", "-b", "side", tmp_path / "side")
    side = Project(tmp_path / "side")
    side.write(".env", f"DB_PASSWORD={SECRET}\n")
    project.chat().ask("Look at the cart").say("Looked.")
    chat = Project(side.path / "docs").chat()
    chat.at = "2026-03-21T10:00:00Z"
    change = {"file_path": str(side.path / "src/cart.py"), "old_string": "a", "new_string": "b"}
    chat.ask("Fix the cart").tool("Edit", change).say(f"It works with {SECRET} now.")
    assert project.json("import")["added"] == 2
    assert project.turns()[-1].edits == ("src/cart.py",)
    assert holding(SECRET, project.root) == []
