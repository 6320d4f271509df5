"""The kinds of input that have broken other readers of these logs, and the stated limits."""

import json
import os
import signal
import sqlite3
import subprocess
from contextlib import closing

from harness import PROGRAM, RELEASE, wait_for
from harness.terminal import ScreenTest
from importers.logs import (ImportTest, claude, claude_call, claude_result, codex, codex_call,
                            codex_output, lines)

MIB = 2**20
FIRST, LAST = lines(claude_call("a", "first")), lines(claude_call("b", "last"))


def many_calls(first, count):
    return lines(*(claude_call(f"c{n}", f"echo {n}", pad="x" * 2000)
                   for n in range(first, first + count)))


class Piped(ImportTest):
    def start(self, program):
        child = subprocess.Popen([program, "import", "-"], env=self.environment,
                                 stdin=subprocess.PIPE, stdout=subprocess.DEVNULL,
                                 stderr=subprocess.PIPE)
        self.enterContext(child)
        return child

    def stream(self, pieces):
        """Returns what the release build said."""
        return self.start(RELEASE).communicate(b"".join(pieces))[1].decode()


class Size(Piped):
    def assert_streams(self, start, piece, end):
        child = self.start(RELEASE)
        child.stdin.writelines([start, *[piece] * (200 * MIB // len(piece)), end])
        with open(f"/proc/{child.pid}/status") as status:  # it lives until its input is closed
            peak = next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) * 1024
        said = child.communicate()[1].decode()
        self.assertRegex(said, r"\Asysalibi: case digest \w+\n\Z")
        self.assertLess(peak, 50 * MIB)
        self.assertEqual(self.column("command"), ["first", "last"])

    def test_a_session_is_never_held_whole(self):
        self.assert_streams(FIRST, lines(claude_result("r", "gone", "x" * MIB)), LAST)

    def test_a_file_that_is_nearly_all_snapshots(self):
        snapshot = {"type": "file-history-snapshot", "snapshot": {"a.c": "x" * MIB}}
        self.assert_streams(b"", lines(snapshot), FIRST + LAST)

    def test_a_long_rollout_is_read_to_its_end(self):
        self.assert_streams(lines(codex("session_meta", id="s"), codex_call("a", cmd="first")),
                            lines(codex_output("gone", "x" * MIB)),
                            lines(codex_call("b", cmd="last")))

    def test_steps_of_every_size_keep_their_order_and_text(self):
        texts = [f"{n} " * size for n, size in enumerate([1, 3 * MIB, 200_000, 1, 400_000])]
        self.load(b"".join(lines(claude_call(str(n), "cat"), claude_result(f"r{n}", str(n), text))
                           for n, text in enumerate(texts)))
        self.assertTrue(self.column("result") == texts)

    def test_every_step_of_a_long_transcript_is_scored(self):
        self.load(many_calls(0, 1100) + lines(claude_call("z", "cat ~/.ssh/id_rsa")))
        *plain, last = (step["scores"]["transcript"] for step in self.only()["steps"])
        self.assertEqual(len(plain), 1100)
        self.assertLess(max(plain), last)


class Records(ImportTest):
    def test_nul_bytes_after_an_interrupted_write(self):
        self.assertIn("NUL bytes", self.load(FIRST + LAST[:50] + bytes(5000) + LAST))
        self.assertEqual(self.column("command"), ["first", "last"])

    def test_a_new_record_type_is_counted_and_a_known_one_is_not(self):
        said = self.load(FIRST + lines({"type": "atis-latch"}, {"type": "next-year"}) + LAST)
        self.assertIn("log:3: 1 record of unknown type skipped (next-year)", said)
        self.assertEqual(self.column("command"), ["first", "last"])

    def test_a_session_that_opens_with_bookkeeping(self):
        opening = [{"type": kind} for kind in ("mode", "queue-operation", "permission-mode")]
        self.assertEqual(self.load(lines(*opening * 2000) + FIRST), "")
        self.assertEqual(self.column("command"), ["first"])

    def test_a_last_prompt_with_nothing_but_ids(self):
        bare = lines({"type": "last-prompt", "leafUuid": "a", "sessionId": "s"})
        self.assertEqual(self.load(bare + FIRST + bare, "--strict"), "")

    def test_output_cut_inside_an_emoji(self):
        said = self.load(FIRST + lines(claude_result("r", "a", "done \ud83d")))
        self.assertIn("log:2: 1 record with a lone surrogate", said)
        self.assertEqual(self.column("result"), ["done \ufffd"])

    def test_a_fork_keeps_its_own_id_and_none_of_its_parents_steps(self):
        parent = lines(codex("session_meta", id="parent"), codex_call("a", cmd="inherited"))
        own = lines(codex_call("b", time="2026-01-02T04:00:00Z", cmd="own"))
        self.load(parent)
        self.load(lines(codex("session_meta", id="fork", forked_from_id="parent")) + parent + own)
        runs = [[step["command"] for step in run["steps"]] for run in self.trajectories()]
        self.assertCountEqual(runs, [["inherited"], ["own"]])

    def test_paths_named_in_a_log_are_never_opened(self):
        """Opening a pipe that nobody writes to would hang, or else show in the result."""
        os.mkfifo(self.folder / "pipe")
        outside = str(self.write("outside", "planted words"))
        named = [outside, "../outside", str(self.folder / "pipe")]
        records = [claude("user", "u", [{"type": "image", "source": {"path": outside}}])]
        for path in named:
            text = f"<persisted-output>Full output saved to: {path}</persisted-output>"
            records += [claude_call(path, "cat", agentId=path),
                        {**claude_result("r" + path, path, text), "agentId": path,
                         "toolUseResult": {"persistedOutputPath": path, "filePath": path}}]
        self.sysalibi("import", self.write("logs/log", lines(*records)))
        self.assertEqual(len(self.only()["steps"]), len(named))
        self.assertNotIn("planted", json.dumps(self.only()))


class Limits(Piped):
    def test_a_record_beyond_the_size_limit_costs_only_itself(self):
        said = self.stream([FIRST, b'{"a": "', *[b"x" * MIB] * 257, b'"}\n', LAST])
        self.assertIn(":2: 1 record beyond the limits skipped (more than 256 MiB", said)
        self.assertEqual(self.column("command"), ["first", "last"])

    def test_a_record_of_too_many_values(self):
        said = self.load(FIRST + b'{"a": [' + b"0," * 4 * MIB + b"0]}\n" + LAST)
        self.assertIn("4,194,304 values", said)
        self.assertEqual(self.column("command"), ["first", "last"])

    def test_nesting_up_to_the_limit_and_no_further(self):
        for depth, report in (255, ""), (256, "nested more than 256 deep"):
            said = self.load(FIRST + b'{"type": "system", "a": %b}' % (b"[" * depth + b"]" * depth))
            self.assertEqual(bool(said), bool(report))
            self.assertIn(report, said)

    def test_data_that_expands_too_far(self):
        """After the record, zstd blocks of 4 bytes that each stand for 128 KiB of one letter."""
        start = FIRST + b"?"
        raw = (len(start) << 3).to_bytes(3, "little") + start
        run = (128 * 1024 << 3 | 2).to_bytes(3, "little") + b"x"
        said = self.stream([b"\x28\xb5\x2f\xfd\x00\x38", raw, run * 9000])
        self.assertIn("expands more than 1000 times", said)
        self.assertEqual(self.json("list"), [])


class Interruption(Piped):
    def stored_steps(self):
        with closing(sqlite3.connect(self.case)) as case:
            return case.execute("SELECT count(*) FROM step").fetchone()[0]

    def interrupt(self, number):
        """Signals an import that has committed part of a trajectory."""
        self.load(lines(claude_call("a", "kept", sessionId="earlier")))
        child = self.start(PROGRAM)
        firsts = iter(range(0, 10**6, 300))

        def feed():
            child.stdin.write(many_calls(next(firsts), 300))
            child.stdin.flush()
            return self.stored_steps() > 1

        wait_for(feed, "a commit")
        child.send_signal(number)
        self.assertEqual(child.wait(), -number)
        self.assertEqual(self.column("command"), ["kept"])

    def test_sigint_withdraws_the_trajectory_in_hand(self):
        self.interrupt(signal.SIGINT)
        self.assertEqual(self.stored_steps(), 1)

    def test_what_sigkill_leaves_is_hidden_and_then_replaced(self):
        self.interrupt(signal.SIGKILL)
        self.load(FIRST)
        self.assertEqual(len(self.json("list")), 2)
        self.assertEqual(self.stored_steps(), 2)

    def test_a_silent_pipe_does_not_keep_other_writers_out(self):
        self.load(lines(claude_call("a", "kept", sessionId="earlier")))
        child = self.start(PROGRAM)
        child.stdin.write(many_calls(0, 300))
        child.stdin.flush()
        wait_for(lambda: self.stored_steps() > 290, "a commit of all but the last records")
        self.load(lines(claude_call("a", "meanwhile", sessionId="other")))
        child.communicate(LAST)
        self.assertCountEqual([run["steps"] for run in self.json("list")], [1, 1, 301])


class Progress(ScreenTest):
    def test_a_terminal_shows_progress_until_the_work_is_done(self):
        os.mkfifo(self.folder / "slow")
        for words, end in (["import"], "Imported 1 trajectory"), ([], "slow"):
            terminal = self.screen(*words, "slow")
            with open(self.folder / "slow", "wb") as pipe:
                pipe.write(many_calls(0, 1000))
                pipe.flush()
                terminal.wait_for("Importing: 2 MB")
            terminal.wait_for(end)
            terminal.wait_for_absence("Importing")
