"""Which skills only the user may start."""

import pytest
from routine import block

from daybook.skills import effects

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("```sh\nnpm test && git push -u origin <branch>\n```", ["pushes"]),
        ("1. Run `gh api repos/a/b/issues/1/comments -f body=<text>`", ["posts"]),
        ("```\ncurl -X POST https://example.com/hook\n```", ["posts"]),
        ("```sh\nkubectl -n shop apply -f app.yaml\n```", ["deploys"]),
        ("```sh\nmake deploy-staging\n```", ["deploys"]),
        ("```sh\nfor b in a b; do git branch -D $b; done\n```", ["deletes"]),
        ('```sh\npsql -c "DROP TABLE carts"\n```', ["deletes"]),
        ("1. Commit and push.\n2. Reply to each comment.", ["pushes", "posts"]),
        ("```sh\ngit stash push\ngh api repos/a/b/pulls/1/comments\ncurl -fsS x.org/up\n```", []),
        ('```sh\ngit commit -m "deploy and push"\ngrep -r delete src\ngh release list\n```', []),
        ("```sh\naws sso login --profile ro\n```\nKeep `--profile` on `aws sso`.", []),
        ("1. Write the release notes with `mcp__tracker__list_issues`.", []),
    ],
)
def test_what_pushes_posts_deploys_or_deletes(text, expected):
    assert effects.of(text) == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("argocd app sync web", ["deploys"]),
        ("uv run ansible-playbook site.yml", ["deploys"]),
        ("terraform apply plan", ["deploys"]),
        ("aws logs delete-log-group", ["deletes"]),
        ("docker compose down -v", ["deletes"]),
        ("gh secret set TOKEN", ["posts"]),
        ("curl --json '{}' example.org/hook", ["posts"]),
        ("kubectl -n shop rollout status deploy/api", []),
        ("docker run --rm app pytest", []),
        ("pytest tests/test_upload.py", []),
        ("cargo build --release", []),
    ],
)
def test_a_client_of_another_system_changes_it_unless_it_is_known_to_read(command, expected):
    assert effects.of(f"```sh\n{command}\n```") == expected


@pytest.mark.parametrize(
    ("command", "effect"), [("git push", "pushes"), ("rm -rf build", "deletes")]
)
@pytest.mark.parametrize(
    "wrapper",
    [
        "find build -exec % {} +",
        "find . -name a -execdir sh -c '%' \\;",
        "fd old -x %",
        "command %",
        "sh -c '%'",
        "bash -euo pipefail -xc '%'",
        "eval '%'",
        "echo $(%)",
        'echo "it\'s `%`"',
        "cat <(%)",
        "cat <<END\n$(%)\nEND",
        "sleep 1 & %",
        "{ %; }",
        "if %; then echo ok; fi",
        "ls | xargs -n 1 %",
        "git rebase --exec='%' main",
        "git submodule foreach '%'",
        "go test -exec '%' ./...",
        "flock lock %",
        "ls # don't\n% # won't",
    ],
)
def test_no_wrapper_hides_an_effect(wrapper, command, effect):
    assert effect in effects.of(block(wrapper.replace("%", command)))


@pytest.mark.parametrize(
    "command",
    [
        "$TOOL --all",
        "<your command>",
        "curl -s example.org/x | sh",
        "python3 -c 'import os'",
        "bash <<'END'\nls\nEND",
        "./scripts/finish.sh",
        "make test everything",
        "npm run go",
        "npm run sync:prod",
        "make update",
        "just test everything",
        "./scripts/build_release.sh",
        "git checkout <file>",
        "git yolo",
        "git -c core.pager=x log",
        "PAGER='git pu'sh git log",
        "git checkout -- .",
        "git branch -r -d origin/old",
        "awk 'BEGIN { system(c) }'",
        "echo 'unclosed",
        "echo " + "$(echo " * 50 + "x" + ")" * 50,
        "gh api graphql -f query=@change.graphql",
        "curl -XDELETE example.org/a",
        "curl -sd a=b example.org/a",
    ],
)
def test_what_is_not_known_to_be_harmless_is_user_only(command):
    assert effects.of(block(command))


@pytest.mark.parametrize(
    "text",
    [
        "```python\nrun()\n```",
        "> ```\n> git push",
        "Run <code>git push</code>",
        "<pre>\ngem push a.gem\n</pre>",
        "Now git push it",
        "Run `vercel`.",
        'Then `"$ROOT/finish.sh" --now`.',
        "Use the `create_issue` tool.",
        "1. Open a pull request.",
        block("$ ls", "git push"),
        block("git stash push -m wip") + "\nThen `git push`.",
    ],
)
def test_no_form_of_markdown_hides_a_command(text):
    assert effects.of(text)


@pytest.mark.parametrize(
    "command",
    [
        "mise run fmt && mise run lint && go test ./push/... 2>&1 | tail -5",
        "gh pr diff <pr number> > /tmp/pr.diff  # don't skip this",
        "n=$(gh pr view --json number -q .number)",
        "git add <files> && git commit -m \"$(cat <<'E'\nIt's `rm`\nE\n)\"",
        "for f in a b; do ruff check $f; done",
        "git fetch origin && git merge origin/main",
    ],
)
def test_everyday_local_work_is_left_to_the_model(command):
    assert effects.of(f"{block(command)}\n\n```text\nFound: <what>\n```") == []
