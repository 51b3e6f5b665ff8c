"""A scripted stand-in for a model, behind the wire formats of both providers."""

import json
from dataclasses import dataclass, field

import skilllab as sl

JSON = {"Content-Type": "application/json"}
COUNTS = {"input": 100, "output": 20, "thinking": 7, "cached": 40, "total": 127}


@dataclass
class Say:
    text: str = ""
    calls: list = field(default_factory=list)
    ending: str = "complete"
    counts: dict | None = field(default_factory=COUNTS.copy)


def call(tool, /, **arguments):
    return Say(calls=[(tool, arguments)])


def finish(answer="done"):
    return call("finish", answer=answer)


def data(value):
    return Say(json.dumps(value))


def refuse(status, message, retry_after="0"):
    body = json.dumps({"error": {"code": status, "message": message}})
    return status, JSON | {"Retry-After": retry_after}, body


class Heard:
    """One request, read in the same way whichever provider's it is."""

    def __init__(self, request):
        self.headers, self.body = request.headers, json.loads(request.body)
        self.wire = json.dumps(self.body, ensure_ascii=False)
        declared = [tool.get("function", tool) for tool in self.body.get("tools", [])]
        self.tools = {tool["name"]: tool for tool in declared}
        items = self.body.get("messages") or self.body["input"]
        self.results = [
            text_of(item.get("result", item.get("content")))
            for item in items
            if item.get("role") == "tool" or item.get("type") == "function_result"
        ]
        self.last = text_of(items[-1].get("result", items[-1].get("content")))
        self.text = "\n".join(text_of(i.get("result", i.get("content"))) for i in items)

    def ref(self, line):
        """The reference on the latest line of an outline that has this text."""
        found = next(each for each in reversed(self.text.splitlines()) if line in each)
        return int(found.rpartition("[ref=")[2].rstrip("]"))


def text_of(content):
    return (
        content if isinstance(content, str) else "".join(p.get("text", "") for p in content or [])
    )


class StandIn:
    """Each request takes the next of the script: a `Say`, an HTTP reply, or a function of what
    was heard that gives either. The last is given again for ever."""

    def __init__(self, start_server, provider, script, **options):
        self.script, self.heard = list(script), []
        routes = {
            "v1/interactions": lambda request: self.answer(request, interaction),
            "v1/chat/completions": lambda request: self.answer(request, completion),
        }
        self.url = url = start_server(routes).cross_site_url
        options = {"api_key": "key-for-tests"} | options
        if provider == "gemini":
            self.model = sl.Gemini("stand-in", base_url=url, **options)
        else:
            self.model = sl.OpenAICompatible("stand-in", base_url=f"{url}v1", **options)

    def answer(self, request, worded):
        self.heard.append(heard := Heard(request))
        said = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        said = said(heard) if callable(said) else said
        if isinstance(said, Say):
            return 200, JSON, json.dumps(worded(said, len(self.heard)))
        return said


def interaction(say, turn):
    steps = [{"type": "thought", "signature": f"c2lnbmVk{turn:04}"}]
    steps += [{"type": "model_output", "content": [{"type": "text", "text": say.text}]}] * bool(
        say.text
    )
    steps += [
        {"type": "function_call", "id": f"c{turn}-{at}", "name": name, "arguments": arguments}
        for at, (name, arguments) in enumerate(say.calls)
    ]
    done = "requires_action" if say.calls else "completed"
    status = {"cut_off": "incomplete", "blocked": "failed"}.get(say.ending, done)
    reply = {"id": f"i{turn}", "status": status, "steps": steps}
    if say.ending == "blocked":
        reply["errors"] = [{"code": "safety", "message": "The reply was withheld."}]
    if say.counts:
        names = {"thinking": "total_thought_tokens", "total": "total_tokens"}
        reply["usage"] = {names.get(k, f"total_{k}_tokens"): n for k, n in say.counts.items()}
    return reply


def completion(say, turn):
    calls = [
        {
            "id": f"c{turn}-{at}",
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for at, (name, a) in enumerate(say.calls)
    ]
    done = "tool_calls" if calls else "stop"
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": say.text or None, "tool_calls": calls or None},
        "finish_reason": {"cut_off": "length", "blocked": "content_filter"}.get(say.ending, done),
    }
    reply = {"id": f"i{turn}", "object": "chat.completion", "choices": [choice]}
    if counts := say.counts:
        reply["usage"] = {
            "prompt_tokens": counts["input"],
            "completion_tokens": counts["output"],
            "total_tokens": counts["total"],
        }
        if "cached" in counts:
            reply["usage"]["prompt_tokens_details"] = {"cached_tokens": counts["cached"]}
            reply["usage"]["completion_tokens_details"] = {"reasoning_tokens": counts["thinking"]}
    return reply
