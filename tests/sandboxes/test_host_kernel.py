"""The sandboxes that share the host's kernel: their set-up, signals, terminal, user and hooks."""

import json
import os
import pwd
import shlex
import shutil
import signal
import socket
import subprocess
from pathlib import Path

from harness import PROGRAM, wait_for
from harness.capture import require_root
from harness.terminal import Terminal
from sandboxes import common

INTERACTIVE = """
import fcntl, os, select, signal, termios
signal.signal(signal.SIGINT, lambda *_: os.write(1, b"interrupted\\n"))
signal.signal(signal.SIGCONT, lambda *_: os.write(1, b"continued\\n"))
try:
    fcntl.ioctl(0, termios.TIOCSTI, b" ")
except PermissionError:
    print("cannot type")
print("on a terminal:", os.isatty(0))
while not select.select([0], [], [], 0.05)[0]:  # Python puts off a signal that just precedes a read
    pass
print("got", input().upper())
raise SystemExit(9)
"""


def cgroups_named(name):
    return [folder for folder, _, _ in os.walk("/sys/fs/cgroup") if folder.endswith(name)]


class HostKernel:
    def start(self, script):
        """Returns the recorder, once the script has printed a line."""
        recorder = self.enterContext(subprocess.Popen(
            [PROGRAM, *self.recording(), "sh", "-c", script], env=self.environment, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE))
        self.addCleanup(recorder.kill)
        self.assertTrue(recorder.stdout.readline())
        return recorder

    def test_the_set_up_is_not_recorded_and_the_same_acts_of_the_command_are(self):
        self.confine("exec unshare --user true")
        events = self.events("run")
        self.assertEqual(events[0]["argv"][0], "sh")
        self.assertEqual(len({event["pid"] for event in events}), 1)
        self.assertEqual([event["kind"] for event in events
                          if event["kind"] in ("mount", "unmount", "namespace", "leave")],
                         ["namespace"])

    def test_the_status_is_the_commands(self):
        self.confine("kill -SEGV $$", status=-signal.SIGSEGV)
        self.confine("exit 139", status=139)
        done = self.sysalibi(*self.recording(), "no-such-program", status=127)
        self.assertIn("--share-read-only", done.stderr)

    def test_a_signal_reaches_it_and_nothing_is_left(self):
        recorder = self.start("trap 'exit 5' TERM; sleep 600 & echo ready; wait")
        (box,) = self.scratch.iterdir()
        recorder.terminate()
        recorder.communicate()
        self.assertEqual(recorder.returncode, 5)
        self.assertFalse(box.exists())
        self.assertEqual(cgroups_named(box.name), [])

    def test_it_ends_with_a_recorder_that_is_killed(self):
        recorder = self.start("echo ready; exec sleep 600")
        (box,) = self.scratch.iterdir()
        recorder.kill()
        self.assertEqual(recorder.communicate(timeout=120)[0], "")
        wait_for(lambda: not cgroups_named(box.name), "its cgroups to go")
        self.confine("true")  # which checks that the first one's folder has gone too

    def test_a_running_sandbox_keeps_its_folder_when_another_starts(self):
        recorder = self.start("touch ~/kept; echo ready; exec sleep 600")
        self.sysalibi(*self.recording(name="other"), "true")
        self.assertEqual(len(list(self.scratch.glob("*/home/kept"))), 1)
        recorder.terminate()
        recorder.communicate(timeout=120)

    def test_it_keeps_its_terminal(self):
        self.write("work/program.py", INTERACTIVE)
        self.environment["HISTFILE"] = ""  # or bash writes it while its home is being removed
        terminal = Terminal(["bash", "--norc", "-i"], self.environment, self.folder, (200, 50))
        self.addCleanup(terminal.close)

        def press(keys, awaited):
            terminal.tmux("send-keys", *keys)
            wait_for(lambda: awaited in terminal.tmux("capture-pane", "-p"),
                     lambda: f"{awaited} in {terminal.tmux('capture-pane', '-p')}")

        command = shlex.join([str(PROGRAM), *self.recording(), "python3", "program.py"])
        press([command, "Enter"], "cannot type\non a terminal: True")
        press(["C-c"], "interrupted")
        press(["C-z"], "Stopped")
        press(["fg; echo status $?", "Enter"], "continued")
        press(["words", "Enter"], "status 9")
        screen = terminal.tmux("capture-pane", "-p")
        self.assertIn("got WORDS", screen)
        self.assertEqual(screen.count("interrupted"), 1)

    def test_under_sudo_it_runs_as_the_user(self):
        require_root()
        user = pwd.getpwnam("nobody")
        for folder in (self.folder, self.workspace, self.scratch):
            os.chown(folder, user.pw_uid, user.pw_gid)
        done = subprocess.run(
            [shutil.copy(PROGRAM, self.folder), *self.recording(), "sh", "-c",
             "id -u; id -g; grep CapEff /proc/self/status; touch made ~/made"],
            env={**self.environment, "SUDO_UID": str(user.pw_uid), "SUDO_GID": str(user.pw_gid)},
            cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertEqual(done.stdout.split(),
                         [str(user.pw_uid), str(user.pw_gid), "CapEff:", "0" * 16])
        self.assertEqual((self.workspace / "made").stat().st_uid, user.pw_uid)
        self.assertIn(("write", "work/made"), self.acts(self.events("run")))
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_hooks_are_heard_even_without_the_environment(self):
        for name in ("first", "second"):
            self.write(f"work/{name}.json", json.dumps({
                "hook_event_name": "PreToolUse", "session_id": "s", "tool_use_id": name,
                "tool_name": "Bash", "tool_input": {"command": f"echo {name}"}}))
        self.confine(f"{PROGRAM} hook <first.json; unset SYSALIBI_SOCKET; "
                     f"{PROGRAM} hook <second.json; true")
        self.assertEqual([step["command"] for step in self.json("show", "run")["steps"]],
                         ["echo first", "echo second"])

    def test_the_network_is_given_when_asked_for(self):
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        self.confine(f"bash -c 'echo hello >/dev/tcp/127.0.0.1/{listener.getsockname()[1]}'",
                     "--network")
        with listener.accept()[0] as caller:
            self.assertEqual(caller.recv(16), b"hello\n")

    def test_the_kernels_settings_are_read_only(self):
        self.confine("test -w /proc/sys/kernel/core_pattern", status=1)

    def test_a_launcher_that_fails_runs_nothing(self):
        launcher = self.write(f"bin/{self.sandbox}", "#!/bin/sh\necho out of order >&2\n")
        launcher.chmod(0o755)
        self.environment["PATH"] = f"{launcher.parent}:{self.environment['PATH']}"
        done = self.confine("touch ran", status=1)
        self.assertIn(f"the sandbox {self.sandbox} did not start: out of order", done.stderr)
        self.assertFalse((self.workspace / "ran").exists())

    def test_one_that_is_missing_names_its_package(self):
        require_root()
        launcher = Path(shutil.which(self.sandbox, path=self.environment["PATH"])).resolve()
        hidden = ["unshare", "--mount", "sh", "-ec",
                  f'mount --bind /dev/null {launcher}; exec "$@"', "sh", PROGRAM]
        options = {"env": self.environment, "capture_output": True, "text": True}
        done = subprocess.run([*hidden, *self.recording(), "touch", "ran"], **options)
        self.assertEqual(done.returncode, 1)
        self.assertRegex(done.stderr, "apt install (bubblewrap|runc)")
        self.assertFalse(self.case.exists())
        report = json.loads(subprocess.run([*hidden, "doctor", "--json"], **options).stdout)
        self.assertEqual([row["name"] for row in report["sandboxes"] if not row["installed"]
                          and row["name"] in common.ON_THE_HOST_KERNEL], [self.sandbox])


common.for_each_sandbox(globals(), HostKernel, common.ON_THE_HOST_KERNEL)
