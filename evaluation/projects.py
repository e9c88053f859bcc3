"""The two real projects, ready to be replayed with or without reflection."""

import argparse
import tarfile
from pathlib import Path
from typing import NamedTuple

from evaluation import history
from evaluation.datasets import LABELS
from evaluation.history import History
from evaluation.reflections import Answers
from evaluation.replay import Replay


class Project(NamedTuple):
    name: str
    past: History
    folder: Path
    replay: Replay


def parser(description: str | None) -> argparse.ArgumentParser:
    made = argparse.ArgumentParser(description=description)
    add = made.add_mutually_exclusive_group(required=True).add_argument
    add("--coding", type=Path, metavar="DIR", help="the coding set's folder")
    add("--second", type=Path, metavar="DIR", help="the second project's transcripts")
    add = made.add_argument
    add("--clone", type=Path, metavar="DIR", help="the project's repository, for what git knows")
    add("--answers", type=Path, metavar="FILE", help="the model's answers (default: those kept)")
    add("--model", default="", metavar="COMMAND", help="answers what that file lacks")
    add("--no-reflection", action="store_true", help="score what is told with no model")
    add("--work", type=Path, metavar="DIR", help="keep the stores here")
    return made


def unpacked(coding: Path, work: Path) -> Path:
    folder = work / "coding-transcripts"
    if not folder.exists():
        with tarfile.open(coding / "sessions.tar.xz") as archive:
            archive.extractall(folder, filter="data")
    return folder


def named(arguments: argparse.Namespace, work: Path) -> Project:
    name = "coding" if arguments.coding else "second"
    past = history.load(arguments.second or unpacked(arguments.coding, work), work / name)
    kept = arguments.answers or LABELS / f"{name}-reflections.jsonl"
    answers = None if arguments.no_reflection else Answers([kept], past, arguments.model)
    folder = work / f"{name}-{'replay' if answers else 'plain'}"
    return Project(name, past, folder, Replay(past, folder, answers, arguments.clone))
