"""The words that daybook knows: those that say nothing, and a few explicit wordings.

Nothing else in the library decides what a sentence means, and these lists are not to grow. What
people say in other words is for a model to find.
"""

import re

# The index leaves these out, so a change here needs a new version of it.
STOP_WORDS = frozenset(
    """a about after again all also am an and any are as at be because been before being both but by
    can could d did didn do does doesn doing don during each for from had has have having he her
    here hers him his how i if in into is isn it its just ll m me my of on or our ours re s she
    should so some such t than that the their theirs them then there these they this those to too us
    ve very was wasn we were what when where which while who whom whose why will with would you your
    yours""".split()
)
CHINESE_STOP_WORDS = (
    "为什么|怎么样|是不是|有没有|什么|怎么|如何|哪些|哪个|哪里|多少|我们|你们|这个|那个"
    "|[的了吗呢吧是]"
)
# Words of greeting, asking and instructing. They help to rank, and name no subject.
FILLER = frozenset(
    """ah alright awesome bye cheers excellent hello hey hi hmm lets lgtm nope oh pls sorry thx yup
    ahead carry continue cool fine good great looks nice perfect proceed right sounds thank yeah
    yep actually add added ago already anything back better came change changed check come
    conversation conversations create decide decided decision discuss discussed done earlier end
    ended ever everything exactly explain find fix fixed get give go going got handle handled happen
    happened help implement know last let like look made make many mean much need needed new no not
    now ok okay one out please previous previously recall recap recent recently remember remind run
    said say see session sessions show something still summarise summarize summary sure take talk
    talked tell thanks thing things think time try up update use used using want wanted way went
    work worked working write yes
    做 干 工作 发生 讨论 聊 之前 上次 当时 后来 最后 现在 问题 解决 一下 帮我 原因""".split()
)
# As the index has them. What follows one of these was given up.
GIVING_UP_STEMS = frozenset(
    "replac switch migrat drop instead longer stop retir abandon move".split()
)
MONTHS = """january february march april may june
    july august september october november december""".split()

# How far a sentence binds.
ORDER = 1  # it may be about one task
STANDING = 2  # it says that it holds from now on

# What a question can ask for by name
DECIDED = "decided"
CONVENTIONS = "conventions"
ABANDONED = "abandoned"
_ASKED_FOR = {
    ABANDONED: r"\b(?:tried|abandoned|gave up|given up|reverted|dead ends?)\b",
    CONVENTIONS: r"\b(?:(?:coding|code|project's|project) )?conventions?\b(?: here)?",
    DECIDED: r"\b(?:decided?|decisions?)\b",
}

_CLAUSE = (
    r"(?:^(?:\w+: )?|[,;] |\s[-—] )(?:(?:and|but|so|ok|okay|no|yes|also|btw|please|just|let's)\W+)*"
)
_FROM_NOW_ON = r"\b(?:from now on|going forward)\b,? ?"
# "Never mind" and "always fails" are no orders.
_EVER = (
    r"(?:(?:we|you) (?:should |must )?)?(?:always|never|(?:do not|don't) ever) "
    r"(?!mind|\w+(?:[^su]s|[^e]ed)\b)\w"
)
_ORDER = (
    r"(?:(?:we|you) )?(?:do not|don't|avoid|(?:only )?use|stop using|stick (?:to|with)|go with"
    r"|leave .+ alone|no .+ after all)\b(?! (?:know|think|see|understand|forget))"
)
_IN_PLACE_OF = r"\b(?:instead of|rather than)\b"
# "It returns 500 rather than 404" has a subject, and so says what is and not what is wanted.
_REPORT = rf"{_CLAUSE}(?:now )?(?:it|this|that|the|there|i)\b(?!.*\b(?:should|want|prefer)\b)"
# Of a named thing only an order counts, since a program can be asked to undo things too.
_UNDO = (
    r"\b(?<!n't )(?<!not )(?<!never )(?:(?:revert|undo|roll ?back|back out)"
    r"(?: (?:that|this|it|those|these|everything|your)\b|[.!?]*$)"
    r"|(?:roll|back) (?:it|that|this) (?:back|out)\b)"
    rf"|(?:{_CLAUSE}|\b(?:you|we|please) )(?:revert|undo|roll ?back|back out) (?:the|all|my)\b"
)
_OBJECTION = r"^\W*(?:(?:no|nope|wrong)[,.!]|not like that|that's wrong|you (?:forgot|missed)\b)"
_CONDITION = r"^(?:if|when)\b"
_NEGATION = r"\b(?:never|not|no|don't|avoid|stop)\b"
_ABOUT_THE_USER = r"\b(?:me|my|i prefer)\b"
_REQUEST = r"\b(?:can|could|would) (?:you|we)\b(?! (?:remind|tell) me)"
_PAST = r"\b(?:did|was|were|remind|remember|last time)\b|之前|上次|当时"
_AGAINST = rf"{_NEGATION}|{_IN_PLACE_OF}|\bwithout\b"
_REASON = r"\b(?:because|so that|since)\b"
_ASKING = r"(?:ask|confirm|approv|permission)"
_WAIVER = rf"\b(?:(?:never|not|don't|stop) ask|no need(?: to| for)? {_ASKING})"
_CARRYING_ON = r"\b(?:continue|carry on|go on|keep going|(?:pick up )?where (?:we|you) left off)\b"


def _search(pattern: str, text: str) -> re.Match[str] | None:
    return re.search(pattern, text.replace("’", "'"), re.IGNORECASE)


def may_hold_a_rule(message: str) -> bool:
    """A quick test, which spares reading most messages."""
    return bool(_search(f"{_FROM_NOW_ON}|\\b(?:{_EVER}|{_ORDER}|must)|{_IN_PLACE_OF}", message))


def rule_in(sentence: str) -> tuple[str, int]:
    """The part of a sentence that is worded as a rule, and how far it binds. Else no text."""
    if "?" in sentence:
        return "", 0
    if found := _search(_FROM_NOW_ON, sentence):
        return (sentence[found.end() :].strip(" .!") or sentence[: found.start()]), STANDING
    for pattern, force in ((_EVER, STANDING), (_ORDER, ORDER)):
        if found := _search(f"{_CLAUSE}({pattern})", sentence):
            return sentence[found.start(1) :], force
    is_choice = prefers(sentence) and not _search(_REPORT, sentence)
    return (sentence, ORDER) if is_choice or _search(r"\bmust\b", sentence) else ("", 0)


def forbids(rule: str) -> bool:
    return bool(_search(_NEGATION, rule))


def subject_of(rule: str) -> str:
    """Without the words that say whether it is wanted."""
    return re.sub(rf"(?i){_NEGATION}|\b(?:always|ever)\b", " ", rule.replace("’", "'"))


def sides(rule: str) -> tuple[str, str]:
    """What it is for and what it is against, without its reason."""
    main = re.split(_REASON, rule.replace("’", "'"), maxsplit=1, flags=re.IGNORECASE)[0]
    clauses = re.split(r"[,;:.] ", re.sub(r"(?i)\b(?:always|ever|after all)\b", " ", main))
    parts = [re.split(_AGAINST, clause, flags=re.IGNORECASE) for clause in clauses]
    return " ".join(each[0] for each in parts), " ".join(" ".join(each[1:]) for each in parts)


def waives_asking(rule: str) -> bool:
    """Such as "Never ask before you push", and unlike "Never push without asking"."""
    is_unasked = _search(f"without (?:\\w+ )?{_ASKING}", rule) and not forbids(rule)
    return bool(is_unasked or _search(_WAIVER, rule))


def restrains(rule: str) -> bool:
    return forbids(rule) or bool(_search(rf"\b{_ASKING}", rule))


def is_about_the_user(rule: str) -> bool:
    return bool(_search(_ABOUT_THE_USER, rule))


def is_request(question: str) -> bool:
    """Such as "Can you add a flag?", which wants no answer."""
    return bool(_search(_REQUEST, question))


def prefers(rule: str) -> bool:
    """One thing to another."""
    return bool(_search(_IN_PLACE_OF, rule))


def may_ask_to_undo(message: str) -> bool:
    """A quick test, which spares reading most messages."""
    return bool(_search(r"revert|undo|back", message))


def asks_to_undo(sentence: str) -> bool:
    return bool(_search(_UNDO, sentence)) and not _search(_CONDITION, sentence)


def objects(message: str) -> bool:
    """To what the agent has just done, as in "no, run it in the container"."""
    return bool(_search(_OBJECTION, message))


def asks_for(question: str) -> tuple[str, str]:
    """The kind of finding that it names, if any, and the rest of it."""
    for kind, pattern in _ASKED_FOR.items():
        rest, count = re.subn(pattern, " ", question, flags=re.IGNORECASE)
        if count:
            return kind, rest
    return "", question


def is_about_the_past(question: str) -> bool:
    return bool(_search(_PAST, question))


def beside_carrying_on(prompt: str) -> str | None:
    """What else a prompt says, if it asks to go on."""
    rest, count = re.subn(_CARRYING_ON, "", prompt, flags=re.IGNORECASE)
    return rest if count else None
