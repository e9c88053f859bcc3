"""A skill's commands and pitfalls, held against the record."""

import pytest
from routine import add, block, text_of, turn

from daybook.skills import commands
from daybook.store.copies import RUN, Step

PR = "gh api repos/acme/shop/pulls"


@pytest.mark.quick
@pytest.mark.parametrize(
    ("written", "ran", "expected"),
    [
        ("./ship --ring <ring>", "cd app && ./ship --ring amber 2>&1 | tail -3", True),
        ("git add <the files>", "git -C /app add a.py b.py", True),
        (f'{PR}/<n>/comments -f body="Fixed in <sha>"', f"{PR}/7/comments -f body='Done'", True),
        ("n=$(gh pr view --json number)  # its number", "gh pr view --json 'number'", True),
        ('git commit -m "<message>"', "git commit -m \"$(cat <<'E'\nit's `done`\nE\n)\"", True),
        ('git log --grep="a"', "n=1; git log --grep=a", True),
        ("ssh <host> 'restart <unit>'", "ssh web1 uptime", False),
        ("$PYTHON manage.py flush", "python manage.py flush", False),
        ("make deploy", "make deploy-staging", False),
        ("npm publish", "npm publish --dry-run", False),
        ("git push <remote>", "git push --force", False),
        ("git push --force", "echo git push --force", False),
        ("git push --force", "cat <<E\ngit push --force\nE", False),
        ("PROD=1 ./ship", "./ship", False),
        ("sudo ./ship", "./ship", False),
        (f"./x {'<a> ' * 30}end", f"./x end {'w ' * 200}", False),
    ],
)
def test_a_command_stands_in_a_run_only_as_a_whole(written, ran, expected):
    (pattern,) = commands.patterns_in(written)
    assert pattern.is_run_by(ran) == expected


@pytest.mark.parametrize(
    "form",
    [
        block("{}"),
        "1. Run:\n\n   ~~~bash\n   {}\n   ~~~",
        "Run `{}` first.",
        "Run:\n\n    {}",
        "```console\n$ {}\nall done here\n```",
        "| Step |\n|---|\n| `{}` |",
    ],
)
def test_a_command_that_never_worked_is_marked_wherever_it_stands(project, form):
    chat = turn(project, "Deploy", "./ship --ring amber", ("make deploy", "no rule"))
    add(project, "\n\n".join(map(form.format, ("./ship --ring <ring>", "make deploy"))))
    found = project.json("skills", "status", "ship")
    assert found["text"].endswith("written:\n\n    make deploy\n")
    assert found["sources"] == chat.entries


def test_the_mark_goes_once_the_command_has_run(project):
    add(project, block("make docs") + "\n\nA mere `go vet` is not enough.")
    assert "Unverified" in text_of(project, "ship")
    turn(project, "Docs", "make docs", "go vet ./...")
    add(project, text_of(project, "ship"))
    assert "Unverified" not in text_of(project, "ship")


def test_a_pitfall_may_name_what_failed_and_a_persons_own_is_marked_and_kept(project):
    (entry,) = turn(project, "Deploy", ("./ship --now --fast", "unknown flag")).entries
    pitfalls = f"- `./ship --now` fails. [{entry}]\n- Mind the gap. [0123456789ab]"
    done = add(project, f"Ship.\n\n## Pitfalls\n\n{pitfalls}\n\n## After\n\n- Rest.")
    assert "cites no entry" in done.stderr
    marked = "- Mind the gap. (Unverified: no entry shows this.)"
    assert text_of(project, "ship").endswith(f"[{entry}]\n{marked}\n\n## After\n\n- Rest.\n")


@pytest.mark.quick
@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ("usage: ship [-h]\nship: error: unrecognized arguments: --bad", True),
        ('npm error Missing script: "ship"', True),
        ("bash: ./ship: No such file or directory", True),
        ("Building\nUploading\nerror: retried once\nDone", False),
    ],
)
def test_a_pipe_hides_no_refusal(output, expected):
    assert commands.has_failed(Step(RUN, "./ship 2>&1 | tail", output)) == expected


def test_text_that_only_looks_like_a_pitfall_or_a_citation_stays(project):
    (entry,) = turn(project, "Deploy", "./ship").entries
    steps = "# Ship, and its pitfalls\n\n1. See `.a[123456789012]`."
    body = f"{steps}\n\n## Pitfalls\n\n- Wait (`{entry}`)."
    add(project, body)
    assert text_of(project, "ship").endswith(f"{body}\n")
