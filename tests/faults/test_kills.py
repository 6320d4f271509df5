"""SIGKILL at a random point. `make stress` repeats these with other seeds."""

import os
import shutil
import signal
import subprocess
import time

from faults.common import AgentTest, FaultTest, steps_taken
from harness import wait_for
from harness.capture import cgroup_folder, helper_of, process_state
from integrity.forger import editing

TICK = 0.02


def are_idle(pids):
    """Whether every thread sleeps: none runs, or waits for a CPU or the disk."""
    threads = (thread for pid in pids for thread in os.listdir(f"/proc/{pid}/task"))
    return all(process_state(thread) in ("S", None) for thread in threads)


def give_a_second(pids):
    """Counts only the time in which they were not behind, so that load cannot use it up."""
    for _ in range(round(1 / TICK)):
        wait_for(lambda: are_idle(pids), "the recorder to catch up")
        time.sleep(TICK)


class Recording(AgentTest):
    def kill(self, *victims):
        """Returns the recorder's status and messages."""
        recorder = self.start_agent()
        self.await_steps(1)
        pids = {"recorder": recorder.pid, "helper": helper_of(recorder)}
        cgroup = cgroup_folder(int((self.folder / "pid").read_text()))
        time.sleep(self.chance.uniform(0, 1))

        due = steps_taken(self.folder)
        give_a_second(pids.values())
        for victim in victims:
            os.kill(pids[victim], signal.SIGKILL)

        self.finish_agent()
        errors = recorder.communicate()[1]
        self.assertEqual(self.run_state(), "cut")
        self.assert_recorded(due)
        self.sysalibi("record", "--", "true")
        self.assertFalse(cgroup.exists())
        return recorder.returncode, errors

    def test_the_recorder(self):
        self.kill("recorder")

    def test_the_helper(self):
        status, errors = self.kill("helper")
        self.assertEqual(status, 0)
        self.assertIn("the recording is cut short", errors)

    def test_both(self):
        self.kill("helper", "recorder")


class Killing(FaultTest):
    def seconds_for(self, *words):
        start = time.monotonic()
        self.sysalibi(*words)
        return time.monotonic() - start

    def kill_within(self, seconds, words, reset):
        """Tries again, and sooner, if the command ends first."""
        while True:
            reset()
            process = self.start(*words)
            try:
                self.assertEqual(process.wait(self.chance.uniform(0, seconds)), 0)
            except subprocess.TimeoutExpired:
                process.kill()
            process.communicate()
            if process.returncode == -signal.SIGKILL:
                return
            seconds *= 0.8

    def restore(self, original):
        for file in self.folder.glob("test.case*"):
            file.unlink()
        if original:
            shutil.copy(original, self.case)


class ShortRecording(Killing, AgentTest):
    def test_as_it_starts_or_ends(self):
        words = ("record", "--name", "run", "--", "sh", "-c", "echo > began; echo > ended")

        def reset():
            self.restore(None)
            for name in ("began", "ended"):
                (self.folder / name).unlink(missing_ok=True)

        self.kill_within(self.seconds_for(*words), words, reset)
        began = (self.folder / "began").exists()
        self.assertEqual((self.folder / "ended").exists(), began)
        states = [run["state"] for run in self.json("list")]
        self.assertIn(states, [["cut"], ["complete"]] + ([] if began else [[]]))
        self.sysalibi(*words)
        self.sysalibi("verify")


class Writing(Killing):
    def shown(self):
        return {(run["id"], run["state"], run["steps"], run["events"]) for run in self.json("list")}

    def check(self, original, *words):
        """A kill harms nothing, and doing it again gives what an undisturbed run does."""
        self.restore(original)
        before = original and self.content(self.case)
        self.restore(original)
        seconds = self.seconds_for(*words)
        wanted, whole = self.content(self.case), self.shown()

        self.kill_within(seconds, words, lambda: self.restore(original))
        if original or self.case.exists():
            self.assert_sound(before)
            self.assertLessEqual(self.shown(), whole)
        self.sysalibi(*words)
        self.assertEqual(self.content(self.case), wanted)

    def source(self):
        self.at(self.old_case("source.case"), "import", self.logs())
        return self.folder / "source.case"

    def test_import(self):
        self.check(self.chance.choice([None, self.old_case("old.case")]), "import", self.logs())

    def test_merge(self):
        self.check(self.chance.choice([None, self.old_case("old.case")]), "merge", self.source())

    def test_score(self):
        with editing(source := self.source()) as database:
            for table in ("link", "finding", "score", "scoring"):
                database.execute(f"DELETE FROM {table}")
        self.check(source, "score")
