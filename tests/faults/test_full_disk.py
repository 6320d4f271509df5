"""The case is on a small tmpfs, in a mount namespace of the test's own."""

import contextlib
import ctypes
import os
import subprocess
from pathlib import Path

from faults.common import AgentTest
from harness import wait_for
from harness.capture import descendants, facts_of, require_root

MOUNT = 'mount -t tmpfs -o size=16m none "$0" && echo mounted && exec cat'
FULL = "full|No space left"


class FullDisk(AgentTest):
    def setUp(self):
        require_root()
        super().setUp()
        disk = self.folder / "disk"
        disk.mkdir()
        self.keeper = self.enterContext(subprocess.Popen(
            ["unshare", "--mount", "sh", "-c", MOUNT, disk],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.assertEqual(self.keeper.stdout.readline(), b"mounted\n")
        self.disk = Path(f"/proc/{self.keeper.pid}/root{disk}")
        self.environment["SYSALIBI_CASE"] = str(disk / "test.case")

    def enter(self):
        namespace = os.open(f"/proc/{self.keeper.pid}/ns/mnt", os.O_RDONLY)
        assert ctypes.CDLL(None).setns(namespace, 0) == 0
        os.chdir(self.folder)

    def sysalibi(self, *words, **options):
        return super().sysalibi(*words, preexec_fn=self.enter, **options)

    def fill(self, spare=0):
        with open(self.disk / "filler", "ab", buffering=0) as filler:
            with contextlib.suppress(OSError):
                while filler.write(bytes(1 << 20)):
                    pass
            filler.truncate(filler.tell() - spare)

    def make_room(self):
        (self.disk / "filler").unlink()

    def check_writing(self, *words):
        self.sysalibi("import", self.write("scores.csv", "trajectory,step,score\nfirst,1,5\n"))
        (first,) = self.json("list")
        self.fill(spare=self.chance.randrange(50_000, 200_000))
        self.assertRegex(self.sysalibi(*words, status=1).stderr, FULL)
        self.assertIn(first, self.json("list"))
        self.sysalibi("verify")
        self.make_room()
        self.sysalibi(*words)
        self.assertEqual(sorted(run["steps"] for run in self.json("list")), [1] + [150] * 4)
        self.sysalibi("verify")

    def test_import(self):
        self.check_writing("import", self.logs())

    def test_merge(self):
        self.at(self.folder / "source.case", "import", self.logs())
        self.check_writing("merge", self.folder / "source.case")

    def test_a_case_is_made_whole_or_not_at_all(self):
        self.fill(spare=self.chance.randrange(20_000))
        self.assertRegex(self.sysalibi("import", self.logs(1, 1), status=1).stderr, FULL)
        self.assertEqual(os.listdir(self.disk), ["filler"])

    def test_with_no_room_at_all_a_case_is_still_read(self):
        self.sysalibi("import", self.logs(1, 1))
        before = self.json("list")
        self.fill()
        self.assertEqual(self.json("list"), before)
        self.assertRegex(self.sysalibi("import", self.logs(2, 1), status=1).stderr, FULL)
        self.assertEqual(self.json("list"), before)

    def test_record(self):
        recorder = self.start_agent(preexec_fn=self.enter)
        stored = self.await_steps(self.chance.randrange(1, 10))
        self.await_recorded(stored)
        self.fill()
        wait_for(lambda: all("helper" not in facts_of(pid, "comm")
                             for pid in descendants(recorder.pid)), "the recording to fail")
        self.finish_agent()
        self.assertRegex(recorder.communicate()[1], f"cut short: .*({FULL})")
        self.assertEqual(recorder.returncode, 0)
        self.assertEqual(self.run_state(), "cut")
        self.assert_recorded(stored)
