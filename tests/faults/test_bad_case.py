"""A case that is read-only, locked, truncated or corrupt, or is being made."""

import contextlib
import ctypes
import itertools
import os
import sqlite3
import time

from faults.common import AgentTest, FaultTest
from harness import wait_for

PAGE = 4096
CLONE_NEWUSER = 0x10000000


@contextlib.contextmanager
def locked(case):
    with contextlib.closing(sqlite3.connect(case, timeout=60)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


class BadCase(FaultTest):
    def setUp(self):
        super().setUp()
        self.sysalibi("import", self.logs(1, 20), "--case", self.old_case())
        self.run_id = max(self.json("list"), key=lambda run: run["events"])["id"]
        other = self.folder / "other.case"
        self.at(other, "import", self.logs(2, 3) / "1.jsonl")
        self.readers = [["list"], ["show", self.run_id], ["events", self.run_id], ["verify"],
                        ["search", "echo"], ["export"]]
        self.writers = [["import", self.folder / "logs/1.jsonl"], ["merge", other], ["score"],
                        ["review", self.run_id, "--note", "seen"], ["remove", self.run_id, "--yes"]]

    def test_read_only(self):
        def lose_privilege():
            """Root's capabilities do not reach a file of a user that its namespace lacks."""
            if os.geteuid() == 0:
                assert ctypes.CDLL(None).unshare(CLONE_NEWUSER) == 0

        self.case.chmod(0o400)
        before = self.case.read_bytes()
        for words in self.readers:
            self.sysalibi(*words, preexec_fn=lose_privilege)
        for words in self.writers:
            errors = self.sysalibi(*words, status=1, preexec_fn=lose_privilege).stderr
            self.assertIn(f"{self.case}: the case is read-only", errors)
        self.sysalibi("search", "--index", status=1, preexec_fn=lose_privilege)
        self.assertEqual(self.case.read_bytes(), before)

    def test_locked(self):
        before = self.content(self.case)
        self.preload_clock(time.CLOCK_MONOTONIC)
        minutes = itertools.count()
        with locked(self.case):
            for words in self.readers:
                self.sysalibi(*words)
            for words in self.writers:
                writer = self.start(*words)
                wait_for(lambda: self.step_clock(60 * next(minutes)) or writer.poll() is not None,
                         "its patience to end")
                self.assertIn("another process has kept the case locked", writer.communicate()[1])
                self.assertEqual(writer.returncode, 1)
        self.assertEqual(self.content(self.case), before)

    def assert_survived(self, damaged):
        """A command may never meet the damage. One that does names the case or the record."""
        for words in self.readers + self.writers:
            self.case.write_bytes(damaged)
            process = self.start(*words, errors="replace")
            output, errors = process.communicate()
            self.assertIn(process.returncode, (0, 1), (words, errors))
            if process.returncode or words == ["verify"]:
                self.assertRegex(output + errors, "damaged|differs|changed", words)

    def test_truncated(self):
        whole = self.case.read_bytes()
        self.assert_survived(whole[:self.chance.randrange(100, len(whole) - PAGE)])

    def test_corrupt(self):
        pages = bytearray(self.case.read_bytes())
        for start in self.chance.sample(range(PAGE, len(pages), PAGE), 4):
            pages[start:start + PAGE] = self.chance.randbytes(PAGE)
        self.assert_survived(pages)


class NewCase(FaultTest):
    def test_it_is_never_seen_empty(self):
        def size():
            with contextlib.suppress(FileNotFoundError):
                return self.case.stat().st_size

        importer = self.start("import", self.logs(1, 1))
        while size() is None and importer.poll() is None:
            os.sched_yield()
        self.assertTrue(size())
        self.json("list")
        self.assertEqual(importer.wait(), 0)

    def test_the_log_of_a_removed_case_is_not_taken_for_its_own(self):
        self.sysalibi("import", self.logs(1, 1))
        with contextlib.closing(sqlite3.connect(self.case)) as database:
            database.execute("SELECT * FROM trajectory").fetchall()
            self.sysalibi("import", self.logs(3, 50))
            log = (self.folder / "test.case-wal").read_bytes()
        self.case.unlink()
        self.write("test.case-wal", log)
        self.sysalibi("import", self.folder / "logs/2.jsonl")
        self.assertEqual(len(self.json("list")), 1)
        self.assert_sound()


class LockedRecording(AgentTest):
    def test_the_agent_goes_on_and_nothing_is_lost(self):
        self.start_agent()
        self.await_steps(1)
        with locked(self.case):
            self.await_steps(10)
        self.finish_agent()
        self.assert_whole()
