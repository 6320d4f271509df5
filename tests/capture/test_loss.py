"""A flood, with one half of the recorder stopped."""

import contextlib
import os
import signal
import sqlite3

from capture.meddling import await_drained
from harness import TOOLS, wait_for
from harness.capture import CaptureTest, helper_of, process_state, python, require_root

# About 32 MB of records: four times the kernel's buffer, and more still than the spool's memory.
OPENS = 8000

FLOOD = f"""
import os, sys
print(flush=True); sys.stdin.readline()
for i in range({OPENS}):
    try:
        os.open("./" * 2000 + f"flood-{{i}}", os.O_RDONLY)
    except FileNotFoundError:
        pass
    if sys.argv[1] == "paced" and i % 500 == 499:
        print(flush=True); sys.stdin.readline()
if os.fork() == 0:
    os._exit(0)
os.wait()
print(flush=True)
os._exit(0)
"""

# Three calls in Claude Code's transcript, of which the second floods.
AGENT = """
import datetime, json, os, subprocess, sys, time
os.makedirs(folder := os.path.expanduser("~/.claude/projects/p"))
log = open(f"{folder}/00000000-0000-0000-0000-000000000000.jsonl", "a")
def note(kind, uuid, block):
    time.sleep(0.01)
    now = datetime.datetime.now(datetime.timezone.utc).isoformat()[:-6] + "Z"
    print(json.dumps({"type": kind, "uuid": uuid, "sessionId": "s", "timestamp": now,
                      "message": {"role": kind, "id": uuid, "content": [block]}}),
          file=log, flush=True)
for command in ("cat /dev/null", sys.argv[1], "cat /dev/null /dev/null"):
    note("assistant", "call " + command,
         {"type": "tool_use", "id": command, "name": "Bash", "input": {"command": command}})
    subprocess.run(["bash", "-c", command])
    note("user", "end " + command, {"type": "tool_result", "tool_use_id": command, "content": ""})
    print(flush=True); sys.stdin.readline()
"""


def go_on(recorder):
    """Lets the flood run to its next pause."""
    recorder.stdin.write("\n")
    recorder.stdin.flush()
    recorder.stdout.readline()


class Flood(CaptureTest):
    def setUp(self):
        require_root()
        super().setUp()

    def stop(self, pid):
        os.kill(pid, signal.SIGSTOP)
        wait_for(lambda: process_state(pid) == "T", "the process to stop")

    def go_on_undrained(self, recorder):
        helper = helper_of(recorder)
        self.stop(helper)
        try:
            go_on(recorder)
        finally:
            os.kill(helper, signal.SIGCONT)

    def start_flood(self, pace):
        recorder = self.start_recording(*python(FLOOD, pace))
        recorder.stdout.readline()
        return recorder

    def finish(self, recorder):
        """Checks that each open is either recorded or counted, and returns how many were lost."""
        summary = recorder.communicate()[1]
        events = self.events("run")
        lost = self.json("list")[0]["lost"]
        opened = [int(path.removeprefix("flood-")) for _, path, _ in self.acts(events)]

        self.assertEqual(len(opened) + lost, OPENS)
        self.assertEqual(opened, sorted(set(opened)))
        self.assertEqual(sum(e["count"] for e in events if e["kind"] == "lost"), lost)
        self.assertIn(f" {lost} lost", summary)
        self.assertEqual([e["kind"] for e in events[-3:]], ["fork", "exit", "exit"])
        return lost

    def flood_a_stopped_reader(self, can_drain):
        recorder = self.start_flood("paced")
        helper = helper_of(recorder)
        self.stop(recorder.pid)
        for _ in range(OPENS // 500 + 1):
            go_on(recorder)
            if can_drain:
                await_drained(helper, "ring")
        recorder.send_signal(signal.SIGCONT)
        return self.finish(recorder)

    def test_an_overrun_is_counted_exactly_and_process_events_survive(self):
        recorder = self.start_flood("at once")
        self.go_on_undrained(recorder)
        self.assertGreater(self.finish(recorder), OPENS // 2)

    def test_the_loss_is_charged_to_the_step_that_it_hit(self):
        flood = f"{TOOLS}/opens distinct {'./' * 1500} {OPENS}"
        recorder = self.start_recording(*python(AGENT, flood))
        recorder.stdout.readline()
        self.go_on_undrained(recorder)
        await_drained(helper_of(recorder), "ring")
        recorder.communicate()

        with contextlib.closing(sqlite3.connect(self.case)) as case:
            charged = case.execute("SELECT DISTINCT step FROM score WHERE reason LIKE '%lost%'")
            self.assertEqual(charged.fetchall(), [(2,)])
        self.assertEqual(self.json("show", "run")["tool_calls"], 3)

    def test_a_stalled_reader_loses_nothing(self):
        self.assertEqual(self.flood_a_stopped_reader(can_drain=True), 0)

    def test_with_nowhere_to_spool_the_loss_is_counted(self):
        self.environment["TMPDIR"] = str(self.folder / "missing")
        self.assertGreater(self.flood_a_stopped_reader(can_drain=False), 0)
