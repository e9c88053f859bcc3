"""One parser: every reader of commands sees through the same wrappers."""

import pytest

from daybook import shell
from daybook.capture import outcomes
from daybook.hosts.turn import RUN, RawStep
from daybook.skills import effects

pytestmark = pytest.mark.quick

WRAPPERS = [
    "{}",
    "env NODE_ENV=test {}",
    "CI=1 timeout 60 {}",
    "command {}",
    "sudo -E nice {}",
    "sudo -u deploy {}",
    "sh -c '{}'",
    "(cd shop && {}) 2>&1",
    "cd shop && uv run {} 2>&1 | tail -3",
    "cat <<'END' | wc -l\nnot && a command\nEND\n{}",
]


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_wrapper_hides_a_command_from_no_reader(wrapper):
    assert shell.is_check(wrapper.format("npm test"))
    assert not shell.only_looks(wrapper.format("npm test"))
    assert shell.only_looks(wrapper.format("git -C api status"))
    assert effects.of(f"```sh\n{wrapper.format('git push')}\n```") == ["pushes"]
    step = RawStep(RUN, wrapper.format('git commit -m "Fix it"'))
    assert [commit.subject for commit in outcomes.commits([step])] == ["Fix it"]


def test_quotes_brackets_and_documents_stay_whole():
    text = "echo 'a; b' && x=$(c | d)\ncat <<END > f\ne && f\nEND\nls"
    assert shell.split(text) == ["echo 'a; b'", "x=$(c | d)", "cat <<END > f\ne && f\nEND", "ls"]
    assert [command.only_looks for command in shell.parse("cat a > b; find . -delete; env")] == [
        False,
        False,
        True,
    ]


@pytest.mark.parametrize(
    "command", ["python3 -B src/test_cart.py", "python -u -m unittest", "bash -x build.sh"]
)
def test_an_interpreters_flags_hide_no_check(command):
    assert shell.is_check(command)


def test_a_subshell_that_writes_does_more_than_look():
    assert not shell.only_looks("(cd shop && ls) > names.txt")
    assert not shell.only_looks("(ls && " * 5000 + "rm x" + ")" * 5000)
