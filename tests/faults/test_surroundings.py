"""A step of the clock, a fork storm, and the cgroups that dead recorders leave."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from faults.common import AgentTest
from harness import wait_for
from harness.capture import cgroup_folder, helper_of, python, require_root
from sharing.cases import query

# Each of the first children forks its share in turn, so only twice their number live at once.
STORM = """
import os, sys
def spawn(work):
    if os.fork() == 0:
        work()
        os._exit(0)
def fork_many():
    for _ in range(int(sys.argv[2])):
        spawn(lambda: None)
        os.wait()
for _ in range(int(sys.argv[1])):
    spawn(fork_many)
sys.exit(any([os.wait()[1] for _ in range(int(sys.argv[1]))]))
"""


class Clock(AgentTest):
    def check(self, direction):
        self.preload_clock(time.CLOCK_REALTIME)
        start = time.time()
        self.start_agent()
        self.await_steps(3)
        self.step_clock(direction * self.chance.randrange(600, 100_000))
        self.await_steps(3)
        self.finish_agent()
        self.assert_whole()

        events = self.events("run")
        self.assertEqual({e["link"] for e in events if e["kind"] == "delete"}, {"command"})
        ((first, last),) = query(self.case, "SELECT start_ns, end_ns FROM trajectory")
        self.assertTrue(start < first / 1e9 < last / 1e9 < time.time())

    def test_forwards(self):
        self.check(1)

    def test_backwards(self):
        self.check(-1)


class Storm(AgentTest):
    def test_every_process_is_recorded(self):
        width = self.chance.randrange(16, 33)
        each = 3000 // width
        kinds = Counter(event["kind"] for event in self.record(*python(STORM, width, each)))
        forks = width * (each + 1)
        self.assertEqual((kinds["fork"], kinds["exit"], kinds["lost"]), (forks, forks + 1, 0))
        self.sysalibi("verify")


class Leftovers(AgentTest):
    """In a cgroup of the test's own, where no other test's recorder looks."""

    def setUp(self):
        require_root()
        super().setUp()
        self.parent = Path(tempfile.mkdtemp(prefix="test-", dir=cgroup_folder("self")))
        self.addCleanup(wait_for, self.remove_cgroups, "the cgroups to empty")

    def remove_cgroups(self):
        for folder, _, _ in os.walk(self.parent, topdown=False):
            with contextlib.suppress(OSError):
                os.rmdir(folder)
        return not self.parent.exists()

    def enter(self):
        (self.parent / "cgroup.procs").write_text("0")

    def start_shell(self):
        """Returns the recorder, the shell's pid and its cgroup."""
        recorder = self.start("record", "--", "sh", "-c", "echo $$; read _ || true",
                              stdin=subprocess.PIPE, preexec_fn=self.enter)
        shell = int(recorder.stdout.readline())
        return recorder, shell, cgroup_folder(shell)

    def abandon(self):
        recorder, _, cgroup = self.start_shell()
        os.kill(helper_of(recorder), signal.SIGKILL)
        return recorder, cgroup

    def test_only_the_empty_ones_of_our_own_dead_are_cleared(self):
        _, shell, living = self.start_shell()
        (self.parent / "cgroup.procs").write_text(str(shell))
        _, inhabited = self.abandon()
        (inhabited / "its-own").mkdir()
        recorder, dead = self.abandon()
        (dead / "its-own").mkdir()
        recorder.communicate()

        kept = [living, inhabited / "its-own"]
        for name, mode, owner in [("sysalibi-theirs", 0o1755, 65534), ("sysalibi-making", 0o700, 0),
                                  ("sysalibi-longer-name", 0o1755, 0), ("other", 0o1755, 0)]:
            kept.append(self.parent / name)
            kept[-1].mkdir()
            kept[-1].chmod(mode)
            os.chown(kept[-1], owner, 0)

        self.assertTrue(dead.exists())
        self.sysalibi("record", "--", "true", preexec_fn=self.enter)
        self.assertFalse(dead.exists())
        self.assertEqual([folder for folder in kept if not folder.exists()], [])
