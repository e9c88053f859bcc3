"""Conversations that stay open, so that a test can speak while the agent works."""

import json
import subprocess
import threading
from contextlib import contextmanager

PATIENCE = 120  # seconds


class Pipe:
    """A host process that reads and writes one JSON message a line."""

    def __init__(self, process):
        self.process = process
        self.unclaimed = []
        self.ended = False
        self.changed = threading.Condition()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            with self.changed:
                self.unclaimed.append(json.loads(line))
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


@contextmanager
def _running(host, *command):
    process = subprocess.Popen(
        command, cwd=host.project.path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    )
    try:
        yield Pipe(process)
    finally:
        process.stdin.close()  # both hosts end when their input does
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
