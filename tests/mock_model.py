"""A scripted model on loopback, for Anthropic Messages, OpenAI Responses and Chat, and Gemini.

`script` maps a phrase to a list of steps. The newest user message that holds a phrase picks the
list, and the number of tool calls since then picks the step. A step is {"text": ...},
{"tool": ..., "input": ...}, or a function from the request's text to one of those. In the
Responses API a tool step may also name its "namespace".
"""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TITLE = "A title"


def _id(prefix):
    return prefix + uuid.uuid4().hex[:20]


def _events(body):
    items = body.get("messages") or body.get("input") or body.get("contents") or []
    for item in items:
        if item.get("type") in ("function_call", "custom_tool_call") or item.get("tool_calls"):
            yield None
        content = item.get("content") or item.get("parts") or []
        for part in [{"text": content}] if isinstance(content, str) else content:
            if part.get("type") == "tool_use" or "functionCall" in part:
                yield None
            elif item.get("role") == "user" and "text" in part:
                yield part["text"]
            elif "encrypted_content" in part:  # a subagent's task in Codex, as this model wrote it
                yield part["encrypted_content"]


def _anthropic(step, body):
    usage = {"input_tokens": 100, "output_tokens": 10}
    message = {
        "id": _id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": [],
    }
    yield {"type": "message_start", "message": message | {"stop_reason": None, "usage": usage}}
    if "tool" in step:
        block = {"type": "tool_use", "id": _id("toolu_"), "name": step["tool"], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step["text"]}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    reason = "tool_use" if "tool" in step else "end_turn"
    yield {
        "type": "message_delta",
        "usage": usage,
        "delta": {"stop_reason": reason, "stop_sequence": None},
    }
    yield {"type": "message_stop"}


def _responses_call(step):
    call = {"call_id": _id("call_"), "name": step["tool"]}
    if "namespace" in step:
        call["namespace"] = step["namespace"]
    if isinstance(step["input"], str):  # a free-form tool, such as one that runs JavaScript
        return call | {"type": "custom_tool_call", "input": step["input"]}
    return call | {"type": "function_call", "arguments": json.dumps(step["input"])}


def _responses(step, _body):
    name = _id("resp_")
    yield {"type": "response.created", "response": {"id": name}}
    if "tool" in step:
        item = _responses_call(step)
    else:
        item = {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "output_text", "text": step["text"]}],
        }
    yield {
        "type": "response.output_item.done",
        "output_index": 0,
        "item": item | {"id": _id("msg_")},
    }
    usage = {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110}
    yield {"type": "response.completed", "response": {"id": name, "usage": usage}}


def _chat(step, body):
    base = {
        "id": _id("chatcmpl-"),
        "object": "chat.completion.chunk",
        "created": 0,
        "model": body["model"],
    }
    delta = {"role": "assistant", "content": step.get("text", "")}
    if "tool" in step:
        function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
        delta["tool_calls"] = [
            {"index": 0, "id": _id("call_"), "type": "function", "function": function}
        ]
    yield base | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
    last = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if "tool" in step else "stop"}
    yield base | {
        "choices": [last],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def _gemini(step, _body):
    part = {"text": step.get("text", "")}
    if "tool" in step:
        part = {"functionCall": {"id": _id("call_"), "name": step["tool"], "args": step["input"]}}
    yield {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": 9000, "candidatesTokenCount": 10},
    }


class Server:
    """Serves `answer(path, body, headers)`, which returns a status and JSON or an event stream."""

    def __init__(self):
        outer = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *_):
                pass

            def do_POST(self):
                raw = self.rfile.read(int(self.headers.get("content-length") or 0))
                status, reply = outer.answer(
                    self.path.split("?")[0], json.loads(raw or "{}"), self.headers
                )
                data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
                self.send_response(status)
                self.send_header(
                    "content-type",
                    "text/event-stream" if isinstance(reply, str) else "application/json",
                )
                self.send_header("content-length", str(len(data)))
                self.send_header("retry-after-ms", "10")
                self.end_headers()
                self.wfile.write(data)

        self.http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.http.shutdown()
        self.http.server_close()


class MockModel(Server):
    def __init__(self):
        super().__init__()
        self.script = {}

    def forget(self):
        self.requests.clear()
        self.script = {}

    def saw(self, text):
        return any(json.dumps(text)[1:-1] in json.dumps(body) for body in self.requests)

    def _step(self, body):
        calls = 0
        for text in reversed(list(_events(body))):
            calls += text is None
            for phrase, steps in self.script.items():
                if text and phrase in text:
                    step = steps[calls] if calls < len(steps) else {"text": "Done."}
                    offers_tools = (
                        body.get("tools") or "input" in body
                    )  # a request for a title does not
                    if not offers_tools and (callable(step) or "tool" in step):
                        return {"text": TITLE}
                    return step(json.dumps(body)) if callable(step) else step
        return {"text": "OK."}

    def answer(self, path, body, _headers):
        route = {
            "/v1/messages": _anthropic,
            "/v1/responses": _responses,
            "/v1/chat/completions": _chat,
            "streamGenerateContent": _gemini,
            "generateContent": _gemini,
        }.get(path.rpartition(":")[2])
        if not route:
            return (200, {"input_tokens": 100}) if path.endswith("count_tokens") else (404, {})
        self.requests.append(body)
        step = self._step(body)
        if path.endswith(":generateContent"):
            return 200, next(_gemini(step, body))
        if route is _chat and not body.get("stream"):
            return 200, {
                "choices": [{"index": 0, "message": {"role": "assistant", "content": step["text"]}}]
            }
        lines = [
            (f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n"
            for e in route(step, body)
        ]
        return 200, "".join(lines) + "data: [DONE]\n\n" * (route is _chat)
