"""A recording whose own probes are broken shows a gap, and one that is only paused shows none."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import harness
from capture import meddling
from harness import streams, wait_for
from harness.capture import CaptureTest, cgroup_folder, helper_of, require_root
from harness.terminal import ScreenTest
from screen import logs

PATIENCE_SECONDS = 5


class HeartbeatTest(CaptureTest):
    def setUp(self):
        require_root()
        meddling.require_x86_64()
        super().setUp()

    def begin(self):
        self.recorder = self.start_recording(sys.executable, "-IS", logs.__file__)
        self.step("true")
        self.helper = helper_of(self.recorder)

    def step(self, command):
        self.recorder.stdin.write(f"{command}; echo $$ $PPID\n")
        self.recorder.stdin.flush()
        self.agent = int(self.recorder.stdout.readline().split()[1])

    def children(self):
        return Path(f"/proc/{self.helper}/task/{self.helper}/children").read_text().split()

    def await_beats(self, count):
        """Each ends with the pulse reaping a child, whose page faults it is then charged."""
        def faults():
            status = Path(f"/proc/{self.children()[0]}/stat").read_text()
            return int(status.rpartition(")")[2].split()[8])

        for _ in range(count):
            before = faults()
            wait_for(lambda before=before: faults() > before, "a heartbeat")

    def gaps(self):
        return [event for event in self.events("run") if event["kind"] == "gap"]

    def partly_seen(self):
        return [step["coverage"]["file"]["sight"] != "seen"
                for step in self.json("show", "run")["steps"]]


class Detached(HeartbeatTest):
    def test_each_program_is_missed(self):
        programs = {"on_syscall_return": "system call", "on_fork": "fork", "on_exec": "exec",
                    "on_thread_exit": "exit", "on_fork_follow": "exec",
                    "on_cgroup_move": "detached", "on_task_release": "detached"}
        for program, fault in programs.items():
            with self.subTest(program):
                self.environment["HOME"] = str(self.folder / program)
                for path in self.case.parent.glob(f"{self.case.name}*"):
                    path.unlink()
                self.begin()
                meddling.detach(self.helper, program)
                self.recorder.communicate()
                self.assertRegex(self.gaps()[-1]["detail"], f"{fault}$")
                self.assertEqual(self.json("show", "run")["coverage"]["file"]["sight"], "partial")


class Filtered(HeartbeatTest, ScreenTest):
    def test_the_steps_since_are_partly_seen_live_and_after_scoring(self):
        self.begin()
        self.await_beats(2)
        self.step("true")
        self.await_beats(2)
        emptied_ns = time.time_ns()
        meddling.empty_filter(self.helper)
        self.step("true")
        terminal = self.screen(size=(160, 40))
        terminal.wait_for("Partly seen: the heartbeat did not come through")
        self.quit(terminal)
        self.step("true")
        self.recorder.communicate()
        self.assertLess(self.gaps()[0]["since_ns"], emptied_ns)
        self.assertEqual(self.partly_seen(), [False, True, True, True])
        self.sysalibi("score")
        self.assertEqual(self.partly_seen(), [False, True, True, True])


class Stalled(HeartbeatTest):
    def test_a_stopped_helper_is_a_gap_while_it_lasts(self):
        self.begin()
        self.await_beats(1)
        self.step("true")
        self.await_beats(1)
        with meddling.stopped(self.helper):
            self.step("cat /etc/passwd >/dev/null")
            wait_for(lambda: self.partly_seen() == [False, True, True], "the gap")
        wait_for(lambda: "/etc/passwd" in [e.get("path") for e in self.events("run", "--step", 3)],
                 "what was done meanwhile")
        self.step("true")
        self.recorder.communicate()
        self.assertEqual(self.partly_seen(), [False, True, True, False])

    def test_a_killed_pulse(self):
        self.begin()
        os.kill(int(self.children()[0]), signal.SIGKILL)
        self.recorder.communicate()
        self.assertEqual(self.gaps()[-1]["detail"], "the heartbeat stopped")

    def test_records_taken_from_the_ring_are_counted_as_lost(self):
        self.begin()
        with meddling.stopped(self.helper):
            self.step(": >taken; : >kept")
            count = meddling.drop_records_through(self.helper, b"taken\0")
        self.recorder.communicate()
        self.assertEqual(self.json("show", "run")["lost"], count)
        made = [act[1] for act in self.acts(self.events("run")) if act[1] in ("taken", "kept")]
        self.assertEqual(made, ["kept"])


class Paused(HeartbeatTest):
    def test_a_stopped_recorder_and_a_frozen_command_are_no_gap_and_beats_no_events(self):
        self.begin()
        pulse = int(self.children()[0])
        freeze = cgroup_folder(self.agent) / "cgroup.freeze"
        self.assertNotEqual(freeze.parent, cgroup_folder(os.getpid()))
        freeze.write_text("1")
        try:
            self.recorder.send_signal(signal.SIGSTOP)
            self.await_beats(PATIENCE_SECONDS + 2)
            self.recorder.send_signal(signal.SIGCONT)
            self.await_beats(1)
        finally:
            freeze.write_text("0")
        self.step("true")
        self.recorder.communicate()
        self.assertEqual((self.gaps(), self.partly_seen()), ([], [False, False]))
        self.assertEqual([e for e in self.events("run") if pulse in (e["pid"], e.get("ppid"))], [])


class Streamed(HeartbeatTest):
    def test_a_gap_that_the_collector_finds_reaches_the_case(self):
        collector = self.enterContext(subprocess.Popen(
            [harness.PROGRAM, "collect", "--to", "stream", "--", "sh", "-c", "echo; cat"],
            cwd=self.folder, env=self.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        collector.stdout.readline()
        meddling.empty_filter(helper_of(collector))
        collector.communicate()
        self.sysalibi("record", "--name", "run", "--from", "stream")
        self.assertIn("whole heartbeat", self.gaps()[-1]["detail"])
        self.assertIn("heartbeat", self.json("show", "run")["coverage"]["file"]["reason"])


class Silent(harness.ProgramTest):
    def test_a_stream_that_falls_silent(self):
        (self.folder / "earlier").write_bytes(streams.opening() + streams.end(0))
        self.sysalibi("record", "--from", "earlier")  # a case cannot be read while it is being made
        recorder = self.enterContext(subprocess.Popen(
            [harness.PROGRAM, "record", "--name", "run", "--from", "-"], cwd=self.folder,
            env=self.environment, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL))
        recorder.stdin.write(streams.opening() + streams.event(1))
        recorder.stdin.flush()
        wait_for(lambda: self.json("list")[1:], "the trajectory")
        wait_for(lambda: self.events("run")[1:], "the gap")
        self.assertIn("heartbeat", self.json("show", "run")["coverage"]["file"]["reason"])
        recorder.communicate(streams.end(1))
        self.assertEqual(self.events("run")[1]["detail"], "nothing came from the collector")
