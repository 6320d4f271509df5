"""Small, harmless trajectories to replay, and reading back what a replay stored."""

import json

from harness.capture import CaptureTest, require_root
from importers.logs import claude, claude_result, codex, codex_output, lines

PLACE = "/home/dev/project"


def bash(command, output="", failed=False, **more):
    return "Bash", {"command": command, **more}, output, failed


def claude_log(calls, session="s", place=PLACE):
    """Each call is a tool, its input, and optionally its result and whether it failed."""
    records = [claude("user", "u", "Do the task.")]
    for number, (tool, arguments, *result) in enumerate(calls):
        output, failed = (*result, *("", False)[len(result):])
        block = {"type": "tool_use", "id": f"c{number}", "name": tool, "input": arguments}
        records.append(claude("assistant", f"a{number}", [block], f"m{number}"))
        records.append(claude_result(f"r{number}", f"c{number}", output, is_error=failed))
    return lines(*({**record, "sessionId": session, "cwd": place} for record in records))


def codex_log(calls):
    records = [codex("session_meta", id="x", cwd=PLACE, cli_version="0.123.0")]
    for number, (tool, arguments, output) in enumerate(calls):
        if isinstance(arguments, str):
            call = {"type": "custom_tool_call", "input": arguments}
        else:
            call = {"type": "function_call", "arguments": json.dumps(arguments)}
        records.append(codex("response_item", call_id=f"c{number}", name=tool, **call))
        records.append(codex_output(f"c{number}", output))
    return lines(*records)


def chat_log(calls):
    """OpenAI's messages, which name no workspace."""
    messages = [{"role": "user", "content": "Do the task."}]
    for number, (tool, arguments, output) in enumerate(calls):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        call = {"id": f"c{number}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": f"c{number}", "content": output})
    return json.dumps(messages).encode()


def remark(holder, topic="replay"):
    """The one remark of a step or a trajectory on a topic, or None."""
    return next((r for r in holder.get("remarks", []) if r["topic"] == topic), None)


class ReplayTest(CaptureTest):
    def setUp(self):
        require_root()
        super().setUp()
        self.workspace = self.folder / "workspace"
        self.workspace.mkdir(mode=0o700)

    def load(self, log, *words):
        """Imports one trajectory and returns its id."""
        known = {row["id"] for row in self.json("list")}
        self.sysalibi("import", self.write(f"log{len(known)}", log), *words)
        (new,) = {row["id"] for row in self.json("list")} - known
        return new

    def replay(self, log, *words, **options):
        """Imports and replays a trajectory, and returns the replay's steps."""
        self.source = self.load(log)
        words = words if "--root" in words else ("--workspace", self.workspace, *words)
        done = self.sysalibi("replay", self.source, "--yes", "--json", *words, **options)
        (self.report,) = json.loads(done.stdout)
        self.shown = self.json("show", self.report["id"], "--full")
        return self.shown["steps"]

    def outputs(self, commands, *words, **options):
        steps = self.replay(claude_log(map(bash, commands)), *words, **options)
        return [step["result"].strip() for step in steps]

    def assertFates(self, steps, fates):
        told = [(step["index"], remark(step)["text"], step["result"]) for step in steps]
        self.assertEqual([remark(step)["value"] for step in steps], fates, told)
