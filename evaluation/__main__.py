"""python -m evaluation [MEASURE] [FLAGS]. With no measure it scores recall."""

import importlib
import sys

MEASURES = {
    "recall": "Recall@5 and its like, on each set",
    "answers": "how often one search prints the answer",
    "prompts": "auto-recall, on real prompts in time order",
    "lessons": "what reflection learns and tells, on real conversations in time order",
    "briefs": "briefs, open items and reversed decisions on a real project",
    "tasks": "coding tasks that only a past conversation's ruling can solve",
    "skills": "the candidates that a model writes on a real project",
    "evidence": "the time and memory that gathering evidence for skills takes",
    "why": "how often `why` names the right conversation",
    "commits": "commit messages as a source: recall, and the time on a long history",
    "capture": "how much of a transcript reaches the journal",
    "redaction": "secrets caught, and look-alikes kept",
    "benchmark": "the time of each hook and command",
    "tools": "the time of an MCP call, beside that of its command",
    "page": "the time of `view` and of a keystroke in its page, and that search's recall",
    "stress": "load and crashes",
    "tuning": "choose the ranking's weights",
    "questions": "write questions about your own journals",
    "export": "turn a safetensors model into ONNX",
}


def main() -> None:
    if sys.argv[1:] in (["-h"], ["--help"]):
        print(__doc__, *(f"  {name:10} {text}" for name, text in MEASURES.items()), sep="\n")
        return
    name = sys.argv.pop(1) if sys.argv[1:] and sys.argv[1] in MEASURES else "recall"
    sys.argv[0] = f"python -m evaluation {name}"
    importlib.import_module(f"evaluation.{name}").main()


main()
