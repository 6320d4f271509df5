"""One case, written and read by several processes at once."""

import random
import shutil
import subprocess

from harness import RELEASE, TOOLS, ProgramTest, unavailable
from harness.capture import CaptureTest
from harness.terminal import ScreenTest
from importers.logs import claude_call, claude_result, lines

OPENS = 150_000
STEPS = 1500
RESULT_BYTES = 30_000
WAL_LIMIT = 48 << 20


class Sharing(CaptureTest, ScreenTest):
    def start(self, *words):
        """The release build, since a slow writer would leave the log idle."""
        child = self.enterContext(subprocess.Popen(
            [RELEASE, *map(str, words)], env=self.environment, cwd=self.folder,
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE))
        self.addCleanup(child.kill)
        return child

    def large_transcript(self):
        draw = random.Random(1)
        return self.write("large.jsonl", b"".join(
            lines(claude_call(f"c{n}", "ls"),
                  claude_result(f"r{n}", f"c{n}", draw.randbytes(RESULT_BYTES // 2).hex(" ", 4)))
            for n in range(STEPS)))

    def largest_wal_until_done(self, children):
        wal, largest = self.case.with_name(f"{self.case.name}-wal"), 0
        for child in children:
            while child.poll() is None:
                largest = max(largest, wal.stat().st_size)
                try:
                    child.wait(0.02)
                except subprocess.TimeoutExpired:
                    pass
            self.assertEqual(child.returncode, 0, child.stderr.read())
        return largest

    def test_two_recordings_an_import_and_a_screen(self):
        transcript = self.large_transcript()
        self.environment["TMPDIR"] = "/dev/shm"  # a helper that waits for a busy disk loses events
        self.record("true")
        terminal = self.screen()
        terminal.wait_for("run")

        flood = [TOOLS / "opens", "distinct", self.folder / "absent-", OPENS]
        writers = [self.start("record", "--name", name, "--", *flood) for name in ("one", "two")]
        writers.append(self.start("import", transcript))
        self.assertLess(self.largest_wal_until_done(writers), WAL_LIMIT)
        self.assertGreater(self.case.stat().st_size, WAL_LIMIT)
        self.quit(terminal)

        listed = {trajectory["name"]: trajectory for trajectory in self.json("list")}
        for name in ("one", "two"):
            self.assertEqual(listed[name]["lost"], 0)
            printed = subprocess.check_output([RELEASE, "events", name], env=self.environment)
            self.assertEqual(printed.count(b"/absent-"), OPENS + 1)  # and once in the exec
        self.assertIn(STEPS, [trajectory["tool_calls"] for trajectory in listed.values()])


class NetworkFileSystem(ProgramTest):
    def test_a_case_on_one_gets_a_warning(self):
        strace = shutil.which("strace") or unavailable("strace is not installed")
        self.sysalibi("import", self.write("log.jsonl", lines(claude_call("c", "ls"))))
        self.assertEqual(self.sysalibi("list").stderr, "")

        as_if_on_nfs = "inject=statfs:poke_exit=@arg2=6969000000000000"
        done = subprocess.run(
            [strace, "-o", "/dev/null", "-e", as_if_on_nfs, RELEASE, "list"],
            env=self.environment, capture_output=True, encoding="utf-8", check=True)
        self.assertIn(f"{self.case} is on NFS", done.stderr)
