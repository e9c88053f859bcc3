"""The English by which an instruction is told from a task, and a lasting one from a passing one."""

import re


def _pattern(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.IGNORECASE)


_VERB = (
    "(?:add|answer|ask|avoid|be|branch|build|bump|call|check|commit|create|delete|do|don'?t|drop"
    "|explain|file|fix|follow|format|give|go|import|include|indent|install|keep|launch|leave|lint"
    "|list|log|make|mention|move|name|open|pass|pin|prefer|prefix|push|put|raise|read|rebase"
    "|remember|remove|reply|respond|return|run|send|set|show|sign|skip|sort|squash|stage|start"
    r"|stick|stop|store|tell|test|throw|update|use|validate|wrap|write"
    r"|deploy|document|edit|label|merge|touch)(?![\w-])"
)
_FILLER = (
    r"(?:ok|okay|yes|yeah|yep|nope|no(?=\s*[,.!-]| just)|and|also|but|so|then|just|please|pls"
    r"|hmm|oh|ah|btw|again|actually|ugh|hey|thanks|great|cool|sorry|maybe|like|definitely|let'?s"
    r"|i (?:already |just )?(?:told you|said)(?: before| already)?(?: to)?|one more thing|reminder"
    r"|i(?:'d like| want| need) you to|remember(?: to| that)?(?! for)|(?:note|important)(?=:)"
    r"|(?:can|could) (?:you|we))"
)
ALWAYS = r"(?:always|allways|alw[ays]{2,3})"
_EVER = rf"(?:{ALWAYS}|never|nevr|neve|(?:do not|don'?t) ever)"
_WHENEVER = r"(?:whenever|(?:every|each|any) ?time) (?:you|we)\b"
_FROM_NOW_ON = (
    r"from (?:now|here) on(?: out|wards?)?|(?:going|moving) (?:forwards?|fwd)|henceforth"
    r"|as a (?:general )?rule|make (?:it )?a (?:habit|rule) (?:to|of)"
    r"|(?:(?:new|house|general|standing|team|project) )?(?:rule|policy|convention)(?: for [\w ]+)?:"
)
_IN_FUTURE = r"(?:remember )?(?:in|for) (?:the )?future(?: sessions)?|in general"
# After "always" or "never", these describe and do not instruct.
_DESCRIBING = (
    r"(?:mind|\w+[^eb]ed|\w+[^su]s|seen|been|had|was|got|did|done|made|saw|knew|heard|ran|thought"
    r"|the|a|an|get|see|seem|have(?! to)|know|end|fail|want to be|forget(?! to)|\w{4,}ing"
    r"|\w+ly(?=\W*$)|in|on|at|from|when|before|so|too|very)\b"
)
_OCCASION = r"(?:(?:when|if|before|after) (?:you|we|i ask|\w+ing)\b.*?|(?:in|for)(?: \S+){1,6}?)"
_ADDRESS = (
    r"(?:please |we |(?:we|you) (?:should|must|need to|have to) |(?:make sure|remember|try) to "
    r"|make sure (?:you|we) |i (?:want|need) you to )"
)

LEAD_IN = _pattern(rf"^(?:[-*] |\d+[.)] )?(?:{_FILLER}(?![\w'])[\s,.:;!-]*)*")
TAIL = _pattern(r"(?:[\s,]+(?:please|pls|thanks|btw|(?<!ask )again|though)|[\s,.;:!?-]|:\))+$")
CONDITION = _pattern(r"(?:when|whenever|if|before|after|in|for|on|(?:every|each|any) ?time)\b")
ORDER = _pattern(
    rf"(?:{_OCCASION},? |if [^,]*, )?(?:{_ADDRESS})?(?!\S+ (?:is|are|have|seems?)\b)"
    rf"(?:{_VERB}|{_EVER}|no (?!.*\b(?:was|is|were|are|found)\b)|only |i (?:don'?t|do not) want)"
)
PROHIBITION = _pattern(r"(?:do not|don'?t|never|stop|no)\b")
# Where another instruction may begin.
BOUNDARY = _pattern(
    rf"(?:[,;:]| -+| —|(?= (?:and|but|then|so(?= {_EVER})) ))\s+(?=(?:{_FILLER},? )*"
    rf"(?:{_VERB}|(?:we |you )?{_EVER}\b|{_FROM_NOW_ON}|{_IN_FUTURE}|{_WHENEVER}|no (?!need)\w))"
)
NEXT_MATTER = _pattern(rf"(?:and |also )+(?:please )?{_EVER}", "(?:and )?(?:then|now) ")

# Words that make an instruction last, and that its line does without.
FOR_GOOD = _pattern(
    rf"\b(?:{_FROM_NOW_ON})(?!\w)[,:]?\s*",
    rf"^(?:for future reference|{_IN_FUTURE})[,:]? (?={_ADDRESS}?(?:{_VERB}|{_EVER}|no |i prefer))",
)
STANDING = _pattern(
    rf"(?:^|^(?!if |when )[^,]*[,:] |^{_OCCASION},? (?<!\bi )(?<!it )(?<!they )(?<!is ))"
    rf"{_ADDRESS}?{_EVER},? (?!{_DESCRIBING})\S",
    rf"^(?!(?:it|this|that|the|they|there|i)\b)(?:\S+ ){{1,4}}(?:should|must) {_EVER}\b",
    rf"^(?!(?:it|this|that|the|they|there|i|my)\b)(?:\S+ ){{1,3}}{_EVER} (?:go(?:es)? (?:in|into"
    r"|through|under)|lives?|belongs?|ships?|use|stay)\b",
    r"^(?:all|every|any) new (?:\S+ ){1,3}(?:must|should|needs?|ha(?:s|ve) to)\b",
    r"^in this (?:repo|project|codebase|team),? we (?:use|keep|write|put|don'?t|do not|only)\b",
    r"^i (?:always|never) (?:want|prefer)\b",
    rf"^{_WHENEVER}(?:.*\b{_VERB}|(?!.*\b(?:it|i|you|is|are)\b))",
    rf"^{_VERB}.*\b(?:(?:always|ever|every (?:single )?time|at all times|{_IN_FUTURE})(?:,|\W*$)"
    rf"|{_WHENEVER})",
    r"^(?:run|ask|check|lint|format|update)\b.* (?:before|after) (?:every|each|any) \w+",
    r"^(?:make sure )?(?:we|you|use|prefer|keep)\b.*\b(?:everywhere|(?:wherever|whenever) "
    r"(?:we can|you can|possible))",
    r"\b(?:no need to|don'?t) ask (?:me )?again",
    r"(?:^|, )(?:\S+ ){1,3}always (?:\S+ ){1,3}now(?:,|\W*$)",
    rf"^by default,? {_VERB}",
    r"^(?:always|never)\W*$",
)
# It makes the sentence before it a standing one.
AFTERTHOUGHT = _pattern(
    rf"(?:{_FILLER}\W+)*(?:not just (?:now|here|this time)\W*)?(?:(?:do |remember |that goes )"
    rf"(?:that |this )?)?(?:always|ever|every time|no exceptions|{_FROM_NOW_ON}|{_IN_FUTURE})\W*$"
)
MOMENT = _pattern(
    r"\b(?:yet|(?:for|right|not|just) now|today|tonight|tomorrow|this (?:time|once|week|morning)"
    r"|at the moment|temporar\w+|for (?:a|the) (?:sec|second|moment|minute|bit|while|time being)"
    r"|until|hold (?:off|on)|this one|never ?mind|(?:for|in|on|during) this (?:pr|branch|task|fix"
    r"|change|commit|session|run|spike|ticket|case|demo|prototype|experiment|step|release))\b",
    r"^(?:no,? )?wait\b",
    r"\.\w+:\d",  # one line of a file, as it is today
)

# Of a whole message
CORRECTION = _pattern(
    r"^(?:no|nope|ugh)\b[,.!]",
    r"^(?:that'?s?|those|these|there'?s)\b.*, (?!and |but |i |so |it )",
    r"^wrong |(?:'s|thats| is) wrong\b",
    r"\b(?:i (?:already )?(?:told you|said|asked)|you forgot|again[,.]|you keep|should have"
    r"|you said|you didn'?t|you'?re (?:still )?\w+ing"
    r"|why (?:did|are|do) you|you (?:\w+[^e]ed|ran|wrote|left|put|made)"
    r"|too (?:long|many|much|verbose|big|wordy))",
)
# Of a clause: it says how work is done.
MANNER = _pattern(
    r"\b(?:instead|rather than|remember|make sure|should be|go(?:es)? (?:in|through)|go easy"
    r"|we (?:use|keep|don'?t|do not|switched|moved)|i (?:don'?t|do not) (?:want|need|like)"
    r"|be (?:more|less)|(?:before|after) (?:you|\w+ing)|when (?:you'?re )?done|no need)\b",
    r"\b(?:get rid of|without \w+|belongs? (?:in|under)|needs? to be|at a time|as usual)\b",
    r"^(?:replace|swap)\b.* (?:with|for) ",
    r"^(?:missing|include)\b",
    r", (?:not|no) [\w.`*-]",
    r"^no (?!.*\b(?:was|is|were|are|found)\b)\w",
    r"^(?:write|add|create|do|ask|run|show|read|plan)\b.* first(?:\W*$|,)",
    rf"^(?!check){_VERB}.* (?:not|with no) ",
    r"^don'?t\b",
)
# As an answer, "always the second" needs no verb.
STANDING_ANSWER = _pattern(rf"{_EVER} (?!mind)")
REQUEST = _pattern(r"(?:^|, )(?:(?:and|ok|also|yes),? )*(?:can|could|would) (?:you|we)\b")
QUOTATION = re.compile(r'"[^"]*(?: [^" ]+){3}[^"]*"|“[^”]*”')
POINTING = _pattern(r"\b(?:this|that|thats|these|those|it|them|there|again|above|one)\b")

# Chores that leave something behind, for which a user may have a way of their own.
_MAKING = (
    r"(?:do|make|create|open|raise|launch|file|log|add|write|give me)(?: (?!the |for )\S+){0,3} "
)
CHORES = {
    "commits": _pattern(rf"{_MAKING}commits?\b"),
    "pull requests": _pattern(rf"{_MAKING}(?:prs?|pull requests?)\b"),
    "issues": _pattern(rf"{_MAKING}(?:issue|ticket)s?\b"),
    "branches": _pattern(rf"{_MAKING}branch\b"),
    "review comments": _pattern(r"(?=.*\b(?:comments?|replies)\b).*\b(?:reply|replies|respond)\b"),
}
