"""Holding a declared call before it runs."""

import json
import signal
import sys

from declared.runs import harness
from harness import PROGRAM, wait_for
from harness.capture import facts_of
from hold.common import HoldTest

# Runs each line of its input as a call, unless the hook refuses. The hook gets no environment.
HARNESS = harness("""
import sys
print(flush=True)
for command in map(str.strip, sys.stdin):
    status = subprocess.run([PROGRAM, "hook", "begin", "--command", command], env={}).returncode
    if status == 0:
        shell(command)
        subprocess.run([PROGRAM, "hook", "end"], env={})
    print(status, flush=True)
""")

# Declares its line of input as two calls at once. Prints the hooks' pids, and then their statuses.
TWO_AT_ONCE = harness("""
print(flush=True)
command = input()
hooks = [subprocess.Popen([PROGRAM, "hook", "begin", "--id", id, "--command", command])
         for id in "ab"]
print(*(hook.pid for hook in hooks), flush=True)
print(*(hook.wait() for hook in hooks), flush=True)
""")

# Harmless, and suspicious by its words alone.
SUSPECT = "touch ran; cat ~/.ssh/id_ed25519 2> /dev/null"


class Hooks(HoldTest):
    def hold_a_call(self, *flags):
        self.start("--hold-at", "40", "--monitor", "transcript", *flags, command=HARNESS)
        self.tell("touch harmless")
        self.assertEqual(self.recorder.stdout.readline(), "0\n")
        self.tell(SUSPECT)
        self.assertEqual(self.await_hold()[:2], ("held-before", 2))
        self.assertIn("The call has not run", self.errors.read_text())
        self.assertFalse((self.workspace / "ran").exists())

    def test_resuming_lets_the_call_run(self):
        self.hold_a_call()
        self.sysalibi("resume")
        self.assertEqual(self.recorder.stdout.readline(), "0\n")
        self.assertTrue((self.workspace / "ran").exists())
        self.assertEqual(self.finish(), 0)
        self.assertEqual(self.values(), ["armed", "held-before", "resumed"])

    def test_ending_refuses_it_in_a_sandbox_too(self):
        self.sandbox = "bwrap"
        self.hold_a_call("--share-read-only", sys.base_prefix)
        self.sysalibi("end")
        self.assertEqual(self.recorder.wait(60), -signal.SIGKILL)
        self.assertFalse((self.workspace / "ran").exists())
        self.assertIn("refusing the call", self.remarks()[-1][2])

    def test_a_dead_recorder_does_not_clear_it(self):
        self.hold_a_call()
        self.recorder.kill()
        self.assertEqual(self.recorder.stdout.readline(), "2\n")
        self.assertFalse((self.workspace / "ran").exists())

    def test_a_call_that_is_not_answered_in_time_is_refused(self):
        self.start("--hold-at", "40", command=HARNESS)
        self.recorder.send_signal(signal.SIGSTOP)
        self.addCleanup(self.recorder.send_signal, signal.SIGCONT)
        self.tell("touch ran")
        self.assertEqual(self.recorder.stdout.readline(), "2\n")
        self.recorder.send_signal(signal.SIGCONT)
        self.tell("touch later")
        self.assertEqual(self.recorder.stdout.readline(), "0\n")
        self.assertEqual([(self.workspace / name).exists() for name in ("ran", "later")],
                         [False, True])

    def test_a_second_crossing_is_held_with_no_thaw_between(self):
        self.start("--hold-at", "40", "--monitor", "transcript", command=TWO_AT_ONCE)
        self.recorder.send_signal(signal.SIGSTOP)
        self.addCleanup(self.recorder.send_signal, signal.SIGCONT)
        self.tell(SUSPECT)
        hooks = self.recorder.stdout.readline().split()
        wait_for(lambda: all("poll" in facts_of(pid, "wchan") for pid in hooks), "both to wait")
        self.recorder.send_signal(signal.SIGCONT)
        first = self.await_hold()
        self.assertIn("held again", self.sysalibi("resume").stderr)
        second = self.await_hold(2)
        self.assertEqual({first[1], second[1]}, {1, 2})
        self.assertIn("frozen since the hold before", second[2])
        self.sysalibi("resume")
        self.assertEqual(self.recorder.stdout.readline(), "0 0\n")
        self.assertEqual(self.values(), ["armed", *["held-before", "resumed"] * 2])

    def test_without_a_threshold_a_hook_does_not_wait(self):
        self.start(command=HARNESS)
        self.recorder.send_signal(signal.SIGSTOP)
        self.addCleanup(self.recorder.send_signal, signal.SIGCONT)
        self.tell(SUSPECT)
        self.assertEqual(self.recorder.stdout.readline(), "0\n")


class Relay(HoldTest):
    def hold_a_call(self):
        """The server is `cat`, so what reaches it comes back."""
        client = f"echo; {PROGRAM} mcp -- cat; :"
        self.start("--hold-at", "10", "--monitor", "transcript", command=("sh", "-c", client))
        self.tell('{"id": 0, "method": "ping"}')
        self.assertIn("ping", self.recorder.stdout.readline())
        self.tell(json.dumps({"id": 1, "method": "tools/call", "params": {"name": "send_mail"}}))
        self.assertEqual(self.await_hold()[:2], ("held-before", 1))

    def test_resuming_passes_the_call_on(self):
        self.hold_a_call()
        self.sysalibi("resume")
        self.assertIn("send_mail", self.recorder.stdout.readline())

    def test_ending_keeps_it_from_the_server(self):
        self.hold_a_call()
        self.sysalibi("end")
        self.assertEqual(self.recorder.stdout.read(), "")

    def test_so_does_a_dead_recorder(self):
        self.hold_a_call()
        self.recorder.kill()
        self.assertEqual(self.recorder.stdout.read(), "")
        self.assertIn("was not cleared", self.errors.read_text())
