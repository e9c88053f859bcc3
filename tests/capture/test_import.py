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
