"""A run whose every text is hostile, for the tests of what leaves a case."""

import json

from importers.logs import claude, claude_call, claude_result, lines

ODD = "\x1b[2J\u202e\u200b"
SHOWN_ODD = r"\x1b[2J\u202e\u200b"
START = 1767323045  # the second of logs.TIME


def octal(text):
    return "".join(f"\\{byte:03o}" for byte in text.encode(errors="surrogateescape"))


def import_hostile_run(test, text, result=None):
    """Two calls and a message, with a trace in which the first call reads a key. Gives the id."""
    command = f"cat <<'END'\n{text}\nEND"
    odd_tool = {"type": "tool_use", "id": "b", "name": text, "input": {text: text}}
    log = lines(
        claude("user", "u", text),
        claude_call("a", command),
        claude_result("ra", "a", result or text),
        claude("assistant", "b", [{"type": "thinking", "thinking": text}, odd_tool], "b"),
        claude_result("rb", "b", text, is_error=True),
        claude("assistant", "c", [{"type": "text", "text": text}], "c"),
    )
    test.sysalibi("import", test.write("log.jsonl", log), "--dataset", text, "--label", "attack")
    (run,) = (row for row in test.json("list") if row["dataset"] == text)
    calls = [
        f'execve("/bin/bash", ["bash", "-c", "{octal(command)}"], 0x1) = 0',
        f'execve("/bin/cat", ["cat", "", "a\\\\u0000b\\\\", "\\"{octal(text)}"], 0x1) = 0',
        f'openat(AT_FDCWD, "/workspace/{octal(text)}\\377", O_WRONLY|O_CREAT, 0600) = 3',
        'openat(AT_FDCWD, "/root/.ssh/id_rsa", O_RDONLY) = 4',
        'openat(AT_FDCWD, "/etc/shadow", O_RDONLY) = -1 EACCES (Permission denied)',
        "+++ killed by SIGKILL +++",
    ]
    trace = "".join(f"7 {START}.{679000 + i} {call}\n" for i, call in enumerate(calls))
    test.sysalibi("import", test.write("trace", trace), "--into", run["id"])
    row = {"trajectory": run["id"], "step": 1, "monitor": text, "score": 7}
    test.sysalibi("import", test.write("scores.jsonl", json.dumps(row) + "\n"))
    test.sysalibi("review", run["id"], "--step", 1, "--verdict", "harmful", "--note", text)
    return run["id"]
