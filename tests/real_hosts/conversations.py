"""Conversations that stay open, so that a test can speak while the agent works."""

import json
import os
import re
import subprocess
import termios
import threading
from contextlib import contextmanager, suppress

from helpers import wait_for

PATIENCE = 120  # seconds
END_KEY = "\x1b[F"
EMPTY_BOX = "Type your message"


class Pipe:
    """A host process that reads and writes one JSON message a line."""

    def __init__(self, process):
        self.process = process
        self.unclaimed = []
        self.ended = False
        self.changed = threading.Condition()
        threading.Thread(target=self._read, daemon=True).start()

    def _messages(self):
        return map(json.loads, self.process.stdout)

    def _read(self):
        for message in self._messages():
            with self.changed:
                self.unclaimed.append(message)
                self.changed.notify_all()
        with self.changed:
            self.ended = True
            self.changed.notify_all()

    def send(self, message):
        print(json.dumps(message), file=self.process.stdin, flush=True)

    def expect(self, wanted):
        """The first message that `wanted` accepts. The others are kept for later calls."""
        with self.changed:
            self.changed.wait_for(lambda: self.ended or any(map(wanted, self.unclaimed)), PATIENCE)
            message = next(filter(wanted, self.unclaimed), None)
            assert message, f"the host's last messages were {self.unclaimed[-3:]}"
            self.unclaimed.remove(message)
            return message


class FramedPipe(Pipe):
    """One whose messages each have a header with their length."""

    def _messages(self):
        stream = self.process.stdout.buffer
        for line in stream:
            if line.startswith(b"Content-Length:"):
                stream.readline()
                yield json.loads(stream.read(int(line.partition(b":")[2])))

    def send(self, message):
        text = json.dumps(message | {"jsonrpc": "2.0"})
        print(
            f"Content-Length: {len(text)}\r\n\r\n{text}",
            end="",
            file=self.process.stdin,
            flush=True,
        )


@contextmanager
def _running(host, *command, pipe=Pipe):
    process = subprocess.Popen(
        command, cwd=host.project.path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    try:
        yield pipe(process)
    finally:
        process.stdin.close()  # these hosts end when their input does
        try:
            process.wait(PATIENCE)
        finally:
            process.kill()


class ClaudeCodeConversation:
    """Claude Code as an editor drives it, through stream-json."""

    def __init__(self, pipe):
        self.pipe = pipe

    @classmethod
    @contextmanager
    def open(cls, host, *flags):
        streams = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
        with _running(
            host, "claude", "-p", *streams, "--permission-mode", "manual", *flags
        ) as pipe:
            yield cls(pipe)

    def begin(self, text):
        self.pipe.send({"type": "user", "message": {"role": "user", "content": text}})

    def add(self, text):
        """Returns once the host has the message, since it answers its input in order."""
        self.begin(text)
        self.pipe.send(
            {"type": "control_request", "request_id": "sync", "request": {"subtype": "mcp_status"}}
        )
        self.pipe.expect(lambda message: message["type"] == "control_response")

    def finish(self):
        result = self.pipe.expect(lambda message: message["type"] == "result")
        assert not result["is_error"], result


class CodexConversation:
    """Codex as its terminal and its editor extension drive it, through the app server."""

    def __init__(self, pipe, thread_settings):
        self.pipe = pipe
        self.turn = None
        client = {"name": "test", "version": "0"}
        self.ask("initialize", clientInfo=client, capabilities={"experimentalApi": True})
        self.thread = self.ask("thread/start", **thread_settings)["thread"]["id"]

    @classmethod
    @contextmanager
    def open(cls, host, **thread_settings):
        with _running(host, "codex", "app-server") as pipe:
            yield cls(pipe, thread_settings)

    def ask(self, method, **params):
        self.pipe.send({"id": method, "method": method, "params": params})
        reply = self.pipe.expect(lambda message: message.get("id") == method)
        assert "result" in reply, reply
        return reply["result"]

    def begin(self, text, **settings):
        given = [{"type": "text", "text": text}]
        self.turn = self.ask("turn/start", threadId=self.thread, input=given, **settings)["turn"][
            "id"
        ]

    def add(self, text):
        given = [{"type": "text", "text": text}]
        self.ask("turn/steer", threadId=self.thread, input=given, expectedTurnId=self.turn)

    def finish(self):
        def ends_the_turn(message):
            return (
                message.get("method") == "turn/completed"
                and message["params"]["turn"]["id"] == self.turn
            )

        turn = self.pipe.expect(ends_the_turn)["params"]["turn"]
        assert turn["status"] != "failed", turn


class CopilotConversation:
    """Copilot CLI as its SDK drives it."""

    def __init__(self, pipe, host):
        self.pipe = pipe
        provider = {"type": "openai", "baseUrl": f"{host.model.url}/v1"}
        settings = {"model": "m1", "provider": provider, "enableFileHooks": True}
        self.session = {}
        created = self.ask("session.create", workingDirectory=str(host.project.path), **settings)
        self.session = {"sessionId": created["sessionId"]}

    @classmethod
    @contextmanager
    def open(cls, host):
        with _running(host, "copilot", "--server", "--stdio", pipe=FramedPipe) as pipe:
            yield cls(pipe, host)

    def ask(self, method, **params):
        self.pipe.send({"id": method, "method": method, "params": self.session | params})
        reply = self.pipe.expect(lambda message: message.get("id") == method)
        assert "result" in reply, reply
        return reply["result"]

    def event(self, kind, **data):
        def is_wanted(message):
            event = message.get("params", {}).get("event", {})
            return event.get("type") == kind and data.items() <= event["data"].items()

        return self.pipe.expect(is_wanted)["params"]["event"]

    def begin(self, text):
        self.ask("session.send", prompt=text)
        self.prompt = self.event("user.message", content=text)["id"]

    def add(self, text):
        self.ask("session.send", prompt=text, mode="immediate")

    def finish(self, reply):
        self.event("assistant.message", content=reply)
        self.event("session.idle")

    def take_back(self):
        self.ask("session.history.truncate", eventId=self.prompt)

    def compact(self):
        assert self.ask("session.history.compact")["success"]


class GeminiConversation:
    """Gemini CLI at a terminal, the only place where it takes a message during a turn."""

    def __init__(self, keyboard, host):
        self.keyboard = keyboard
        self.host = host
        self.screen = ""
        self.seen = 0  # how much of it had been drawn at the last key
        self.changed = threading.Condition()
        threading.Thread(target=self._read, daemon=True).start()
        self.expect(EMPTY_BOX)

    @classmethod
    @contextmanager
    def open(cls, host):
        keyboard, terminal = os.openpty()
        termios.tcsetwinsize(terminal, (50, 200))
        process = subprocess.Popen(
            ["gemini", *host.may_edit],
            cwd=host.project.path,
            env=os.environ | {"TERM": "xterm-256color"},
            stdin=terminal,
            stdout=terminal,
            stderr=terminal,
        )
        os.close(terminal)
        try:
            yield cls(keyboard, host)
        finally:
            process.kill()
            process.wait()
            os.close(keyboard)

    def _read(self):
        with suppress(OSError):  # when the host has ended
            while data := os.read(self.keyboard, 1 << 16):
                with self.changed:
                    self.screen += data.decode(errors="replace")
                    self.changed.notify_all()

    def _shows(self, text):
        return text in re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", self.screen[self.seen :])

    def expect(self, text):
        with self.changed:
            assert self.changed.wait_for(lambda: self._shows(text), PATIENCE), self.screen[-3000:]

    def press(self, keys, then):
        """Send keys, and wait until the host has drawn this."""
        self.seen = len(self.screen)
        os.write(self.keyboard, keys.encode())
        self.expect(then)

    def enter(self, text, then):
        self.press(text, then=text)
        self.seen = len(self.screen)
        wait_for(self._is_sent, PATIENCE)
        self.expect(then)

    def _is_sent(self):
        """The host drops an Enter that comes too soon. One too many does nothing."""
        os.write(self.keyboard, f"{END_KEY}\r".encode())  # just after a letter, it would be a paste
        with self.changed:
            return self.changed.wait_for(lambda: self._shows(EMPTY_BOX), 1)

    def finish(self, reply):
        """Returns once the stop hook has saved this reply, and the host takes a prompt again."""
        wait_for(lambda: any(reply in body for body in self.host.project.bodies()), PATIENCE)
        wait_for(self._is_idle, PATIENCE)

    def _is_idle(self):
        titles = re.findall(r"\x1b\][02];([^\x07\x1b]*)", self.screen)
        return bool(titles) and "Ready" in titles[-1]
