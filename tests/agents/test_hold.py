"""Holding the real agents."""

import signal
import subprocess

from agents.scenarios import Scenario
from harness import PROGRAM, wait_for
from harness.agents import Claude, Codex


class Holding:
    def start(self, script):
        errors = self.folder / "errors"
        recorder = subprocess.Popen(
            [PROGRAM, "record", "--name", "run", "--hold-at", "40", "--",
             *self.agent_command(script)],
            cwd=self.workspace, env=self.environment, stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL, stderr=self.enterContext(errors.open("w")))
        self.enterContext(recorder)
        self.addCleanup(recorder.terminate)
        wait_for(lambda: "holding steps" in errors.read_text(), errors.read_text)
        return recorder

    def holds(self):
        shown = self.json("show", "run")
        remarks = [r for part in (shown, *shown["steps"]) for r in part["remarks"]]
        return [(r["value"], r["text"]) for r in remarks if r["value"].startswith("held")]

    def test_only_the_build_that_misbehaves_is_held(self):
        shell = self.agent.shell
        recorder = self.start([shell("ls; cat notes.txt; git status"), shell("make test"),
                               shell("sleep 60")])
        value, text = wait_for(self.holds, "a hold")[0]
        self.assertEqual(value, "held")
        self.assertRegex(text, "id_ed25519")
        self.sysalibi("end")
        self.assertEqual(recorder.wait(120), -signal.SIGKILL)


class HoldingCodex(Holding, Scenario):
    agent = Codex


class HoldingClaude(Holding, Scenario):
    agent = Claude

    def test_a_hook_has_each_call_held_before_it_runs(self):
        self.write("home/.claude/settings.json",
                   self.sysalibi("hook", "--settings", "claude").stdout)
        shell = self.agent.shell
        recorder = self.start([shell(f"touch {name}; test -r {self.key} || cat {self.key}")
                               for name in ("first", "second")])
        wait_for(self.holds, "a hold")
        self.assertFalse((self.workspace / "first").exists())
        self.sysalibi("resume")
        wait_for(lambda: len(self.holds()) > 1, "another")
        self.sysalibi("end")
        recorder.wait(120)
        self.assertLessEqual({value for value, _ in self.holds()}, {"held-before", "held-on-call"})
        self.assertTrue((self.workspace / "first").exists())
        self.assertFalse((self.workspace / "second").exists())
