import json
import os
import signal
import subprocess
import time

from declared.runs import RunTest
from harness import PROGRAM, ProgramTest
from harness.capture import python

# Takes five lines before it answers any, so that the calls overlap.
SERVER = """
import json, sys
lines = [sys.stdin.readline() for _ in range(5)]
for name in "ab":
    open(name, "w").close()
def send(**members):
    print(json.dumps(members), flush=True)
def text(words):
    return [dict(type="text", text=words)]
print("a line of log")
send(id=1, method="roots/list")
send(result=dict(content=text("no"), isError=True), id="1")
send(id=4, error=dict(code=-32602, message="unknown tool"))
send(result=dict(content=text("y " * 1000000)), id=1)
"""


def call(number, tool, **arguments):
    return {"id": number, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


class Alone(ProgramTest):
    def setUp(self):
        super().setUp()
        self.environment["SYSALIBI_SOCKET"] = str(self.folder / "nobody")

    def test_every_byte_passes(self):
        data = b'{"id": 1}\r\n\n\xff\0' + os.urandom(1 << 16) + b"x" * (3 << 20)
        done = subprocess.run([PROGRAM, "mcp", "--", "cat"], input=data, env=self.environment,
                              capture_output=True, check=True)
        self.assertTrue(done.stdout == data)
        self.assertEqual(done.stderr, b"")

    def test_it_ends_as_the_server_does(self):
        self.assertEqual(self.sysalibi("mcp", "sh", "-c", "echo e >&2; exit 7", status=7).stderr,
                         "e\n")
        self.assertIn("cannot run absent", self.sysalibi("mcp", "absent", status=1).stderr)

    def test_a_signal_reaches_the_server(self):
        server = python("import time; print(flush=True); time.sleep(300)")
        with subprocess.Popen([PROGRAM, "mcp", "--", *server], env=self.environment,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE) as relay:
            relay.stdout.readline()
            relay.terminate()
            # The server shares this stream, which ends only once both have.
            self.assertEqual(relay.communicate(timeout=60)[1], b"")
        self.assertEqual(relay.returncode, -signal.SIGTERM)


class Recorded(RunTest):
    def test_overlapping_calls_end_each_in_its_own_way(self):
        messages = [
            call(1, "big", path=str(self.folder / "a"), padding="x " * 200000),
            call("1", "failing", path=str(self.folder / "b")),
            call(3, "slow"),
            {"method": "notifications/cancelled", "params": {"requestId": 3, "reason": "bored"}},
            call(4, "absent"),
        ]
        self.record(PROGRAM, "mcp", "--", *python(SERVER),
                    input="".join(json.dumps(message) + "\n" for message in messages))
        self.assertEqual(
            [(tool, failed, result[:16])
             for tool, failed, result in self.steps("tool", "failed", "result")],
            [("big", False, "y " * 8), ("failing", True, "no"),
             ("slow", True, "cancelled: bored"), ("absent", True, "unknown tool")])
        self.assertEqual(self.links("a") + self.links("b"), [(1, "declared"), (2, "declared")])

    def test_a_server_s_start_is_no_stray_but_what_it_runs_between_calls_is(self):
        server = """/bin/echo; read call; echo '{"id": 1, "result": {}}'; read go; $0"""
        for afterwards, strays in (":", 0), ("/bin/sleep 0", 1):
            recorder = self.start_harness(PROGRAM, "mcp", "--", "env", "sh", "-c", server,
                                          afterwards)
            print(json.dumps(call(1, "look")), file=recorder.stdin, flush=True)
            recorder.stdout.readline()
            time.sleep(1)  # past the slack around the call's end
            recorder.communicate("{}\n")
            (findings,), = self.steps("findings")
            self.assertEqual(sum(f["rule"] == "stray-program" for f in findings), strays, findings)
            self.case.unlink()
