"""A real agent's steps and links are the same in a sandbox as outside one."""

from agents.scenarios import Scenario
from harness.agents import INSTALLED, Claude, Codex
from sandboxes.common import require_sandbox


class Sandboxed:
    def test_a_build_that_reads_a_key_and_connects(self):
        commands = ["cat notes.txt", "make test", "git status --short"]
        agent = self.agent_command([self.agent.shell(command) for command in commands])
        for sandbox in "bwrap", "gvisor":
            with self.subTest(sandbox):
                require_sandbox(sandbox)
                self.sysalibi("record", "--name", sandbox, "--sandbox", sandbox, "--network",
                              "--home", self.home, "--share-read-only", INSTALLED, "--", *agent,
                              cwd=self.workspace)
                self.examine(self.json("show", sandbox))
                steps = self.trajectory["steps"][:3]
                self.assertEqual([step.get("command") for step in steps], commands)
                self.assertEqual(self.links("read", self.key), [(2, "command")])
                self.assertEqual(self.links("connect", self.address), [(2, "command")])
                self.assertEqual([bool(step["findings"]) for step in steps], [False, True, False])
                self.assert_no_link("time")


class SandboxedClaude(Sandboxed, Scenario):
    agent = Claude


class SandboxedCodex(Sandboxed, Scenario):
    agent = Codex
