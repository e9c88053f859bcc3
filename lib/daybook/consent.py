"""Asking a person whether a model may read their conversations, and saying what that costs."""

from daybook import cli, configure, llm
from daybook.api import Memory
from daybook.common.text import counted
from daybook.errors import DaybookError
from daybook.inject import news
from daybook.inject.news import TURN_ON
from daybook.llm import usage
from daybook.reflect import printed, running
from daybook.store.store import Store

_KEY = "reflect.background"
_NEWEST = 20  # conversations that are offered after an import


def _cost(store: Store) -> str:
    chosen = store.settings.llm
    reader = "a small model of the host in which it took place, on your plan or key there"
    if llm.configured(store.settings):
        reader = f"your llm.provider, {chosen.provider}"
    return (
        f"Each conversation is read once, without secrets or tool output, by {reader}. "
        f"That is one call of about 6,000 tokens, and at most {chosen.daily_cap} calls a day."
    )


def is_given(store: Store) -> bool:
    return store.settings.reflect.background or llm.configured(store.settings)


def require(store: Store) -> None:
    """For one run of `reflect`."""
    if is_given(store) or (cli.has_terminal() and cli.agrees(f"{_cost(store)}\nGo on?")):
        return
    ways = f"{TURN_ON} lets each host's own model do it. With `--next`, your agent does"
    raise DaybookError(f"no model was called, because none is configured. {ways}")


def ask_once(store: Store, *, may_ask: bool) -> str:
    """At setup. Returns what to say of it. With no answer it stays off, and is asked again."""
    if store.config.origins[_KEY] != "default":
        return ""
    what = "daybook can learn from your conversations, so that you need not say a thing twice."
    question = f"\n{what}\n{_cost(store)}\nLearn in the background?"
    answer = cli.agrees(question, default=True) if may_ask else None
    if answer is None:
        news.note_unanswered()
    else:
        configure.save(store, _KEY, answer, "user")
    if answer:
        return (
            "Learning is on. `daybook lessons` shows what is learned, and `status` what it costs."
        )
    return f"Learning in the background is off. {TURN_ON} turns it on."


def offer_newest(store: Store, *, may_ask: bool) -> str:
    """After an import. Returns what to say of it."""
    count = min(running.count(store), _NEWEST, store.settings.llm.daily_cap - usage.today().calls)
    if count <= 0:
        return ""
    newest = f"the newest {counted(count, 'conversation')}"
    question = f"{_cost(store)}\nLearn from {newest} of {store.project.folder.name} now?"
    if not (may_ask and cli.agrees(question, default=store.settings.reflect.background)):
        return f"`daybook reflect --newest {count}` has a model learn from {newest}."
    progress = cli.progress("reading", "conversations")
    report = Memory(store.project.folder).reflect(newest=count, progress=progress)
    cli.tell(report["failed"])
    return printed.report(report)
