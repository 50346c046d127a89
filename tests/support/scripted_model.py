"""A model endpoint on loopback that speaks the OpenAI protocol and says what a test tells it to."""

import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Raw:
    """A reply other than plain JSON content."""

    content: str | None = None
    status: int = 200
    finish_reason: str = "stop"
    refusal: str | None = None
    body: object = None  # the whole reply, for a server with a shape of its own
    headers: dict | None = None


class ScriptedModel:
    """Set `script[purpose]` to a reply, or to a function from the request's body to one. A reply is JSON or a Raw.

    A request for vectors has the purpose "embed", and its reply is a list of them.
    """

    def __init__(self):
        self.script = {}
        self.requests = []
        self.headers = []
        self.paths = []
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                model.headers.append(self.headers.items())
                model.paths.append(self.path)
                raw = model._scripted({**body, "authorization": self.headers["Authorization"]})
                status, reply = raw.status, _wrapped(raw, body) if raw.body is None else raw.body
                self.send_response(status)
                self.send_header("Content-Type", "application/json")
                for name, value in ({"Retry-After-Ms": "1"} if raw.headers is None else raw.headers).items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(json.dumps(reply).encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def asked(self, purpose):
        """The last message of each request with this purpose."""
        return [last_message(body) for body in self.requests if _purpose(body) == purpose]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _scripted(self, body):
        self.requests.append(body)
        reply = self.script.get(_purpose(body), Raw(f"The test has no script for {_purpose(body)}.", status=400))
        reply = reply(body) if callable(reply) else reply
        return reply if isinstance(reply, Raw) else Raw(json.dumps(reply))


def _wrapped(reply, body):
    if reply.status != 200:
        return {"error": {"message": reply.content}}
    if _purpose(body) == "embed":
        vectors = [{"index": n, "embedding": each} for n, each in enumerate(json.loads(reply.content))]
        return {"data": vectors, "usage": {"prompt_tokens": 7, "total_tokens": 7}}
    message = {"role": "assistant", "content": reply.content, "refusal": reply.refusal}
    return {
        "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def last_message(body):
    return body["messages"][-1]["content"]


def schema_of(body):
    return body["response_format"]["json_schema"]["schema"]


def _purpose(body):
    if "input" in body:
        return "embed"
    return body.get("response_format", {}).get("json_schema", {}).get("name", "complete")


NOTHING = {"entities": [], "relations": [], "events": []}


def relation(quote, subject, predicate, object, **more):
    said = {"quote": quote, "subject": subject, "predicate": predicate, "object": object}
    return {**said, "subject_type": "company", "object_type": "text", "description": "", "confidence": 1, **more}


def reader(body):
    """Stands in for a model that reads sentences such as "Acme makes anvils." rightly."""
    passage = last_message(body).partition("Passage:\n")[2]
    found = re.finditer(r"(\w+) (makes|owns) (\w+)\.", passage)
    return {**NOTHING, "relations": [relation(each[0], *each.groups()) for each in found]}


def approve(body):
    return dict.fromkeys(schema_of(body)["properties"], True)


def summariser(body):
    """Repeats every statement, so that whatever a summary was given shows in it."""
    lines = re.findall(r"^\[(\d+)\] (.*)$", last_message(body), re.MULTILINE)
    findings = [{"text": f"Found: {text}", "cites": [int(number)]} for number, text in lines[:2]]
    return {"title": lines[0][1], "text": "; ".join(text for _, text in lines), "findings": findings}


def condense(body):
    """Stands in for a model that uses and cites every description."""
    given = json.loads(last_message(body))
    return {
        "description": " + ".join(sorted(each["description"] for each in given)),
        "cited": [*range(1, len(given) + 1)],
    }
