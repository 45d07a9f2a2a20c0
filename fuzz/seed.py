"""Writes a starting corpus for each fuzz target, from the tests' data."""

import base64
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

FUZZ = Path(__file__).resolve().parent
DATA = FUZZ.parent / "tests" / "data"


def cases(name: str) -> Iterator[dict[str, object]]:
    yield from map(json.loads, (DATA / "cases" / name).read_bytes().splitlines())


def commands() -> Iterator[bytes]:
    for case in cases("guard.jsonl"):
        if isinstance(tool_input := case.get("input"), dict) and "command" in tool_input:
            yield tool_input["command"].encode()


def files() -> Iterator[bytes]:
    for case in [*cases("skills.jsonl"), *cases("config.jsonl")]:
        if isinstance(texts := case["files"], dict):
            yield from (text.encode() for text in texts.values())


def encoded() -> Iterator[bytes]:
    for text in files():
        yield from (text, base64.b64encode(text), text.hex().encode(), json.dumps(text.decode()).encode())


def events() -> Iterator[bytes]:
    yield from (path.read_bytes() for path in DATA.glob("captures/*/events/*.json"))


def transcripts() -> Iterator[bytes]:
    for path in DATA.glob("captures/*/home/**/*.jsonl"):
        lines = path.read_bytes().splitlines(keepends=True)
        yield from (b"".join(lines[start : start + 3]) for start in range(len(lines)))


def conversations() -> Iterator[bytes]:
    def line(mark: str, **message: object) -> bytes:
        return f"{mark}{json.dumps({'jsonrpc': '2.0', **message})}\n".encode()

    schema = {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]}
    tools = [{"name": name, "description": "A tool.", "inputSchema": schema} for name in ("read", "delete", "denied")]
    for revision in ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"):
        hello: dict[str, object] = {"protocolVersion": revision, "capabilities": {"elicitation": {}}}
        meta = {
            "io.modelcontextprotocol/protocolVersion": revision,
            "io.modelcontextprotocol/clientCapabilities": hello["capabilities"],
        }
        opening = line("", id=1, method="initialize", params=hello) + line("<", id=1, result=hello)
        listing = line("", id=2, method="tools/list") + line("<", id=2, result={"tools": tools})
        for tool in tools:
            call = {"name": tool["name"], "arguments": {"path": "a"}}
            ending = line("<", id=3, result={"content": [{"type": "text", "text": "done"}]})
            ending += line("", method="notifications/cancelled", params={"requestId": 3})
            yield opening + listing + line("", id=3, method="tools/call", params=call) + ending
            yield listing + line("", id=3, method="tools/call", params={**call, "_meta": meta}) + ending


def main() -> None:
    sources = {
        "shell": [*commands(), *files()],
        "decoders": [*encoded(), *commands()],
        "events": [*events()],
        "transcripts": [*transcripts()],
        "gateway": [*conversations()],
    }
    for target, inputs in sources.items():
        folder = FUZZ / "corpus" / target
        folder.mkdir(parents=True, exist_ok=True)
        for contents in inputs:
            (folder / hashlib.sha256(contents).hexdigest()).write_bytes(contents)


if __name__ == "__main__":
    main()
