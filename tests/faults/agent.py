"""A steady agent with Claude Code's transcript: agent.py PAUSE [HURRIED [PROGRAMS]]

It takes steps until the file "stop" appears, PAUSE seconds apart after the first HURRIED. Step N
runs three programs, which write, read and remove "work-N", and after the first HURRIED so many
PROGRAMS more. Then "progress" gains a line.
"""

import datetime
import json
import os
import subprocess
import sys
import time
from pathlib import Path


def note(log, kind, uuid, block):
    now = datetime.datetime.now(datetime.timezone.utc).isoformat()[:-6] + "Z"
    message = {"role": kind, "id": uuid, "content": [block]}
    print(json.dumps({"type": kind, "uuid": uuid, "sessionId": "s", "timestamp": now,
                      "message": message}), file=log, flush=True)


def take_step(log, number, programs):
    name = f"work-{number}"
    more = f"for _ in {{1..{programs:.0f}}}; do /bin/true; done; " if programs else ""
    command = f"echo step {number} > {name}; cat {name}; rm {name}; {more}exit"
    note(log, "assistant", f"call-{number}",
         {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": command}})
    output = subprocess.check_output(["bash", "-c", command], text=True)
    note(log, "user", f"result-{number}",
         {"type": "tool_result", "tool_use_id": name, "content": output})
    print(output, end="", flush=True)


def main(pause, hurried=0, programs=0):
    folder = Path.home() / ".claude/projects/p"
    folder.mkdir(parents=True, exist_ok=True)
    Path("pid").write_text(f"{os.getpid()}\n")
    with (open(folder / "00000000-0000-0000-0000-000000000000.jsonl", "w") as log,
          open("progress", "w") as progress):
        number = 0
        while not os.path.exists("stop"):
            number += 1
            take_step(log, number, programs if number > hurried else 0)
            print(number, file=progress, flush=True)
            time.sleep(pause if number >= hurried else 0)
    Path("finished").touch()


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
