"""`why`, with real git and real hooks, and the marks that capture keeps for it."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from helpers import BARE, Project, holding

from daybook import Memory
from daybook.hosts import tools
from daybook.hosts.turn import Conversation, RawTurn
from daybook.store import copies, line_hashes
from evaluation.corpus import save_turns

TAX = "def tax(amount, region):\n    rate = RATES.get(region, FALLBACK)\n    return amount * rate\n"
BY_HAND = "def shipping(weight):\n    return weight * PRICE_PER_KILO\n"


class Clock:
    """Each event is an hour after the last."""

    def __init__(self, monkeypatch):
        self.now, self.patch = datetime.now(UTC) - timedelta(days=2), monkeypatch
        self.tick()

    def tick(self):
        self.now += timedelta(hours=1)
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            self.patch.setenv(name, self.now.isoformat(timespec="seconds"))
        return self.now


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def shop(clock, home):
    return Project(home / "shop").init()


def act(shop, clock, *calls, session="s", prompt="Do it", chat="", delegated=False):
    turn = RawTurn(str(clock.tick()), prompt, clock.now)
    steps = [step for name, given in calls for step in tools.steps(name, given)]
    (turn.delegated if delegated else turn.steps).extend(steps)
    turn.say("Done.")
    conversation = Conversation("claude-code", session, cwd=str(shop.path), chat=chat)
    return save_turns(shop.store, conversation, [turn]).new[0]


def write(shop, name, text):
    return "Write", {"file_path": str(shop.write(name, text)), "content": text}


def edit(shop, name, old, new):
    path = shop.write(name, (shop.path / name).read_text().replace(old, new))
    return "Edit", {"file_path": str(path), "old_string": old, "new_string": new}


def commit(shop, clock, subject="by hand"):
    clock.tick()
    shop.git("add", "-A")
    shop.git("commit", "-qm", subject)


def sure(shop, target):
    return [hit.id for hit in shop.memory.why(target) if hit.match == "strong"]


def test_the_writer_leads_and_the_discussion_follows_on_bare_python(shop):
    chat = shop.chat().turn("Should tax depend on the region?", "Yes, by a table of rates.")
    chat.ask("Do it").tool(*write(shop, "src/tax.py", TAX)).stop("Added.")
    first, second = shop.json("why", "src/tax.py:2", python=BARE)
    assert (first["flags"], first["match"]) == (["why:wrote"], "strong")
    assert first.keys() == shop.json("search", "tax", python=BARE)[0].keys()
    assert second["flags"] == ["why:before"]
    assert "table of rates" in shop.run("why", "src/tax.py:2").stdout
    assert len(shop.json("why", "src/tax.py:2", "-k", 1)) == 1
    assert holding("FALLBACK", shop.root) == []


@pytest.mark.parametrize("name", ['odd "näme" [1]*.py', "-k.py", "at:12", "tab\t.py"])
def test_it_follows_a_squash_and_a_rename(shop, clock, name):
    shop.git("checkout", "-qb", "tax")
    first = act(shop, clock, write(shop, name, TAX), session="a")
    commit(shop, clock)
    second = act(shop, clock, edit(shop, name, "amount * rate", "round(amount * rate, 2)"))
    commit(shop, clock)
    shop.git("checkout", "-q", "main")
    shop.git("merge", "--squash", "tax")
    commit(shop, clock, "Taxes (#7)")
    assert sure(shop, f"{name}:2") == [first]
    shop.git("--literal-pathspecs", "mv", "--", name, "src/vat.py")
    assert sure(shop, "src/vat.py:2") == [first]
    commit(shop, clock)
    assert sure(shop, "src/vat.py:2") == [first]
    assert sure(shop, "src/vat.py:3") == [second]
    assert sure(shop, "src/vat.py") == [first, second]


def test_a_line_written_by_hand_gets_no_sure_hit(shop, clock):
    turn = act(shop, clock, write(shop, "tax.py", TAX))
    commit(shop, clock)
    shop.write("tax.py", TAX + BY_HAND)
    assert sure(shop, "tax.py:5") == []
    commit(shop, clock, "Ship\n\nEntire-Checkpoint: s")
    assert shop.memory.why("tax.py:5") == []
    assert sure(shop, "tax.py:2") == [turn]
    done = shop.run("why", "tax.py:5")
    assert "outside any conversation" in done.stdout
    assert '"Ship"' in done.stderr


def test_a_line_by_hand_in_the_agents_commit_is_not_the_agents(shop, clock):
    wrote = write(shop, "tax.py", TAX)
    shop.write("tax.py", TAX + BY_HAND)
    turn = act(shop, clock, wrote, ("Bash", {"command": "git commit -am 'Add tax'"}))
    commit(shop, clock, "Add tax")
    assert (sure(shop, "tax.py:2"), sure(shop, "tax.py:5")) == ([turn], [])


def test_a_later_rewrite_of_the_file_takes_no_credit(shop, clock):
    first = act(shop, clock, write(shop, "tax.py", TAX), session="a")
    commit(shop, clock)
    second = act(shop, clock, write(shop, "tax.py", TAX + BY_HAND))
    assert (sure(shop, "tax.py:2"), sure(shop, "tax.py:5")) == ([first], [second])


def test_from_a_subfolder_of_another_worktree(shop, clock, home):
    turn = act(shop, clock, write(shop, "src/tax.py", TAX))
    commit(shop, clock)
    shop.git("worktree", "add", "-q", home / "other")
    assert Project(home / "other/src").json("why", "tax.py:2")[0]["id"] == turn


def test_outside_git_and_in_a_chat(home, clock):
    folder = Project(home / "plain")
    turn = act(folder, clock, write(folder, "tax.py", TAX), chat="team")
    folder.write("tax.py", TAX + BY_HAND)
    assert (sure(folder, "tax.py:2"), sure(folder, "tax.py:5")) == ([turn], [])
    assert Memory(folder.path, chat="team").why("tax.py", 2)[0].id == turn
    assert Memory(folder.path, chat="other").why("tax.py", 2) == []
    folder.memory.forget(turn)
    assert folder.memory.why("tax.py:2") == []


@pytest.mark.parametrize("how", ["here-document", "patch", "subagent", "sed"])
def test_every_way_to_write_counts(shop, clock, how):
    added = "".join(f"+{line}\n" for line in TAX.splitlines())
    calls = {
        "here-document": ("Bash", {"command": f"mkdir -p x && cat > tax.py <<'EOF'\n{TAX}EOF\nls"}),
        "patch": ("apply_patch", {"input": f"*** Add File: tax.py\n{added}*** End Patch"}),
        "subagent": write(shop, "tax.py", TAX),
        "sed": ("Bash", {"command": "sed -i 's/OLD/region, FALLBACK/' tax.py"}),
    }
    turn = act(shop, clock, calls[how], delegated=how == "subagent")
    commit(shop, clock)
    assert sure(shop, "tax.py:2") == [turn]


@pytest.mark.parametrize("has_copy", [True, False])
def test_a_turn_of_format_1_is_found_by_its_commit_command(shop, clock, has_copy):
    committing = ("Bash", {"command": 'git commit -m "Add tax by region"'})
    turn = act(shop, clock, write(shop, "tax.py", TAX), committing)
    commit(shop, clock, "Add tax by region")
    for journal in shop.root.glob("memory/*.md"):
        journal.write_text(journal.read_text().replace("- Committed: Add tax by region\n", ""))
    file = shop.root / "transcripts/s.jsonl"
    old = json.loads(file.read_text())
    del old["written"], old["commits"]
    file.write_text(json.dumps(old) if has_copy else "")
    assert sure(shop, "tax.py:2") == [turn]


def test_marks_are_bounded_and_none_is_of_a_secret(shop, clock):
    secret = 'password = "hunter2-Zq81xLm"'
    many = "".join(f"value_{n} = {n}\n" for n in range(50_000))
    act(shop, clock, write(shop, "a.py", f"{secret}\nretries = 3\n"), write(shop, "b.py", many))
    small, large = copies.read(shop.store, copies.name("s"))[0].written
    assert line_hashes.split(small.lines) == {line_hashes.of("retries = 3")}
    assert 0 < len(large.lines) <= 24_000


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("src/cart.py:99", "lines 1 to 2"),
        ("src/cart.py:0", "lines 1 to 2"),
        ("src", "is a folder"),
        ("nowhere.py", "no file"),
        ("nowhere.py:3", "no file"),
    ],
)
def test_bad_input_gets_its_cause(shop, target, cause):
    assert cause in shop.run("why", target, code=2).stderr


def test_each_edit_of_a_list_is_read():
    edits = [{"old_string": "a = 1", "new_string": "a = 2"}, {"oldText": "b", "newText": "c"}]
    (step,) = tools.steps("MultiEdit", {"file_path": "tax.py", "edits": edits})
    assert (step.replaced, step.written) == ("a = 1\nb", "a = 2\nc")
