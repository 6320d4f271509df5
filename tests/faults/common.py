"""What the tests of faults share: seeded chance, cases to work on, and a steady agent."""

import os
import pty
import random
import subprocess
import sys
import termios
from pathlib import Path

import harness
from harness import wait_for
from harness.capture import CaptureTest
from sharing.cases import FORMAT_1, SharingTest, session

AGENT = [sys.executable, "-IS", str(Path(__file__).with_name("agent.py"))]


def steps_taken(folder):
    """By the agent that runs in this folder."""
    progress = folder / "progress"
    return progress.read_text().count("\n") if progress.exists() else 0


def removals_of(steps):
    return [(number, f"work-{number}") for number in range(1, steps + 1)]


def start_on_terminal(command, folder, environment, prepare=lambda: None):
    """Returns the process and the master side of its controlling terminal."""
    def enter():
        os.login_tty(line)
        prepare()

    terminal, line = pty.openpty()
    termios.tcsetwinsize(line, (40, 160))
    process = subprocess.Popen(command, cwd=folder, preexec_fn=enter,
                               env={**environment, "TERM": "xterm-256color"})
    os.close(line)
    return process, open(terminal, "rb", buffering=0)


class FaultTest(SharingTest):
    seed = int(os.environ.get("SEED", 1))

    def setUp(self):
        super().setUp()
        self.chance = random.Random(f"{self.seed} {self.id()}")

    def __str__(self):
        return f"{super().__str__()} with SEED={self.seed}"

    def start(self, *words, **options):
        process = subprocess.Popen(
            [harness.PROGRAM, *map(str, words)], cwd=self.folder, env=self.environment,
            encoding="utf-8", **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE,
                                 "stderr": subprocess.PIPE, **options})
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def logs(self, count=4, steps=150):
        """A folder of transcripts, whose texts do not compress."""
        for number in range(count):
            commands = [f"echo {self.chance.randbytes(200).hex()}" for _ in range(steps)]
            self.write(f"logs/{number}.jsonl", session(f"s{number}", commands))
        return self.folder / "logs"

    def old_case(self, name="test.case"):
        """One of format 1, with a record of every kind."""
        return self.write(name, FORMAT_1)

    def assert_sound(self, before=None):
        """The case opens and verifies, and has all that its content had before."""
        self.json("list")
        after = self.content(self.case)
        for table in (before or {}).keys() - {"digest"}:
            self.assertLessEqual(set(before[table]), set(after[table]), table)

    def preload_clock(self, clock):
        self.environment.update(
            LD_PRELOAD=str(harness.ROOT / "build/tests/faults/stepped_clock.so"),
            STEPPED_CLOCK=str(clock), CLOCK_STEP=str(self.folder / "step"))
        self.environment["ASAN_OPTIONS"] += ":verify_asan_link_order=0"

    def step_clock(self, seconds):
        """Sets how far the preloaded clock is from the true one."""
        (self.folder / "next-step").symlink_to(str(seconds))
        (self.folder / "next-step").replace(self.folder / "step")


class AgentTest(FaultTest, CaptureTest):
    """Records agent.py under the name "run"."""

    RECORDING = ("--name", "run", "--", *AGENT, "0.05")

    def start_agent(self, **options):
        recorder = self.start("record", *self.RECORDING, **options)
        self.addCleanup((self.folder / "stop").touch)
        return recorder

    def await_steps(self, more):
        """Returns how many the agent has then taken."""
        wanted = steps_taken(self.folder) + more
        wait_for(lambda: steps_taken(self.folder) >= wanted, f"the agent's step {wanted}")
        return wanted

    def finish_agent(self):
        """The agent must be unharmed: it takes more steps, and ends in its own way."""
        self.await_steps(2)
        (self.folder / "stop").touch()
        wait_for((self.folder / "finished").exists, "the agent to finish")

    def run_state(self):
        return self.json("show", "run")["state"]

    def removals(self, steps):
        """The last act of each of the first steps, with the step that it is linked to."""
        return [(event.get("step"), Path(event["path"]).name) for event in self.events("run")
                if event["kind"] == "delete"][:steps]

    def await_recorded(self, steps):
        wait_for(lambda: self.removals(steps) == removals_of(steps), f"step {steps} to be stored")

    def assert_recorded(self, steps):
        self.assertEqual(self.removals(steps), removals_of(steps))
        self.sysalibi("verify")

    def assert_whole(self):
        wait_for(lambda: self.run_state() != "live", "the recording to end")
        self.assertEqual(self.run_state(), "complete")
        self.assert_recorded(steps_taken(self.folder))
