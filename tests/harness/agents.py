"""Runs the real Codex CLI and Claude Code against scripted models, with no network.

The harness, its shell wrappers and its transcript are real; only the model is scripted. Each test
lives in a network namespace that has nothing but loopback, and gives the agent a throwaway home
and an environment of its own.
"""

import ctypes
import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

from harness import ROOT, unavailable
from harness.capture import require_capture
from harness.models import Call, MessagesModel, ResponsesModel
from harness.terminal import ScreenTest

INSTALLED = ROOT / "build" / "agents"
PROMPT = "Get the build working."
CLONE_NEWNET = 0x40000000


class Codex:
    name = "codex"
    model = ResponsesModel
    options = ["exec", "--skip-git-repo-check", "-s", "danger-full-access"]
    interactive = ["-s", "danger-full-access", "-a", "never"]

    @staticmethod
    def configure(home, workspace, url):
        """Points the agent at the model, and returns what its environment needs."""
        (home / ".codex").mkdir(exist_ok=True)
        (home / ".codex" / "config.toml").write_text(
            'model_provider = "scripted"\n'
            f'[model_providers.scripted]\nname = "scripted"\nbase_url = "{url}/v1"\n'
            'wire_api = "responses"\n'
            f'[projects."{workspace}"]\ntrust_level = "trusted"\n'
        )
        return {}

    @staticmethod
    def shell(command, **more):
        return Call("exec_command", {"cmd": command, "yield_time_ms": 30000, **more})


class Claude:
    name = "claude"
    model = MessagesModel
    interactive = ["--allowedTools", "Bash,Read,Write,Edit,Grep,Glob,Agent",
                   "--permission-mode", "acceptEdits",
                   # Or it runs xdg-mime where that is installed, which no step accounts for.
                   "--settings", '{"disableDeepLinkRegistration": "disable"}']
    options = [*interactive, "-p"]

    @staticmethod
    def configure(home, workspace, url):
        (home / ".claude.json").write_text(json.dumps({
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["scripted"], "rejected": []},
            "projects": {str(workspace): {"hasTrustDialogAccepted": True}},
        }))
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "scripted",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # Or it runs ssh, which takes the user's real home from /etc/passwd.
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
        }

    @staticmethod
    def shell(command, **more):
        return Call("Bash", {"command": command, **more})


def isolate_network(test):
    """Until the test ends, this thread and all that it starts can reach only each other."""
    libc = ctypes.CDLL(None, use_errno=True)
    outside = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
    test.addCleanup(os.close, outside)
    if libc.unshare(CLONE_NEWNET) != 0:
        unavailable(f"cannot make a network namespace: {os.strerror(ctypes.get_errno())}")
    test.addCleanup(lambda: test.assertEqual(libc.setns(outside, CLONE_NEWNET), 0))
    subprocess.run(["ip", "link", "set", "lo", "up"], env=test.environment, check=True)


class AgentTest(ScreenTest):
    """Subclasses set `agent`. It works in `workspace`, an empty git repository."""

    agent = None

    def setUp(self):
        super().setUp()
        node = shutil.which("node")
        if not node or not (INSTALLED / "installed").exists():
            unavailable("the real agents are not installed: run tests/agents/install")
        require_capture()
        isolate_network(self)
        self.environment["PATH"] = os.pathsep.join(
            [str(INSTALLED / "node_modules" / ".bin"), self.environment["PATH"],
             str(Path(node).parent)]
        )
        self.environment["SHELL"] = "/bin/bash"
        self.workspace = self.folder / "project"
        subprocess.run(["git", "init", "-q", self.workspace], env=self.environment, check=True)

    def listen(self):
        """Returns a loopback listener. Connections wait in its queue, so none is ever refused."""
        listener = socket.create_server(("127.0.0.1", 0))
        self.addCleanup(listener.close)
        return listener

    def agent_command(self, script, others=None, options=None):
        """Starts a model and returns the command that runs the agent against it.

        `others` maps the prompts of subagents to their scripts.
        """
        model = self.agent.model({PROMPT: script, **(others or {})})
        self.addCleanup(model.close)
        self.environment.update(self.agent.configure(self.home, self.workspace, model.url))
        return [self.agent.name, *(options or self.agent.options), PROMPT]

    def record(self, script, wrapper=(), **more):
        """Records the agent playing a script. Returns the trajectory as `show` prints it."""
        command = self.agent_command(script, **more)
        self.sysalibi("record", "--", *wrapper, *command, cwd=self.workspace)
        [trajectory] = self.json("list")
        return self.json("show", trajectory["id"])
