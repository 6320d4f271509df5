"""`watch`: a real recording, with the screen in a real terminal."""

import os
import pwd
import re
import signal
import subprocess
from pathlib import Path

from harness import wait_for
from harness.capture import CaptureTest, process_state, require_root
from harness.terminal import ScreenTest

# Says who it is, then prints each line that arrives through a named pipe, until one is "stop".
AGENT = """
exec 3<> lines; echo "agent $$ under $PPID."
while read -r line <&3 && [ "$line" != stop ]; do printf "$line\\n"; done; exit 7
"""


class Watch(CaptureTest, ScreenTest):
    def setUp(self):
        super().setUp()
        self.environment["TMPDIR"] = str(self.folder)
        os.mkfifo(self.folder / "lines")
        self.lines = self.enterContext(open(self.folder / "lines", "r+b", buffering=0))
        self.terminal = self.screen("watch", "--name", "run", "--", "sh", "-c", AGENT)
        greeting = re.compile(r"agent (\d+) under (\d+)\.")
        text = self.terminal.wait_for("live", "OUTPUT", "STEPS", greeting)
        self.agent, self.recorder = map(int, greeting.search(text).groups())
        self.addCleanup(self.stop)

    def say(self, line):
        self.lines.write(f"{line}\n".encode())

    def stop(self):
        self.say("stop")
        for pid in (self.agent, self.recorder):
            wait_for(lambda: process_state(pid) in (None, "Z"), "it to end")

    def assert_output_flows(self):
        (output,) = self.folder.glob("sysalibi-output-*")
        self.say("still here")
        wait_for(lambda: "still here" in output.read_text(), "more output")

    def test_the_pane_follows_safely_and_the_status_is_passed_on(self):
        self.say("\\n" * 50 + "\\033]2;hostile\\007 last")
        self.terminal.wait_for(re.compile(r"]2;hostile.* last"))
        self.assertNotEqual(self.terminal.state("pane_title"), "hostile")
        self.stop()
        self.terminal.wait_for("the recording has ended", "0 lost")
        self.terminal.press("Q")
        self.assertEqual(self.terminal.wait_for_exit(), 7)
        self.assertEqual(list(self.folder.glob("sysalibi-output-*")), [])

    def test_the_output_scrolls_back(self):
        self.say("\\n" * 200 + "the end")
        self.assertNotIn(f"agent {self.agent}", self.terminal.wait_for("the end"))
        self.terminal.press("W")
        self.terminal.wait_for("OUTPUT SO FAR", re.compile("(?s)the end.*the end"))
        self.terminal.press("Home")
        self.terminal.wait_for(f"agent {self.agent}")
        self.terminal.press("q")
        self.terminal.wait_for("STEPS")

    def test_the_output_stays_for_a_command_that_outlives_its_recorder(self):
        os.kill(self.recorder, signal.SIGKILL)
        self.terminal.wait_for("the recording has ended")
        self.terminal.press("Q")
        self.terminal.wait_for_exit()
        self.terminal.wait_for("the output, unmasked, stays in")
        self.assert_output_flows()

    def test_detaching_leaves_it_recorded_and_the_bare_command_returns_to_it(self):
        self.terminal.press("C-c")
        self.terminal.wait_for("d detach")
        self.terminal.press("d", "Enter")
        self.assertEqual(self.terminal.wait_for_exit(), 0)
        self.terminal.wait_until_restored()
        self.assert_output_flows()
        other = self.screen()
        other.wait_for("live", "STEPS")
        self.quit(other)
        self.stop()
        self.assertEqual(self.events("run")[-1]["kind"], "exit")

    def test_a_run_that_ends_answers_the_question_on_quitting(self):
        self.terminal.press("Q")
        self.terminal.wait_for("d detach")
        self.stop()
        self.assertEqual(self.terminal.wait_for_exit(), 7)

    def test_ending_it(self):
        self.terminal.press("q", "q", "x", "Enter")
        self.terminal.wait_for(re.compile("then Enter: *$", re.M))
        self.terminal.press("Escape")
        self.terminal.wait_for("? help")
        self.terminal.press("Q", "e", "Enter")
        self.assertEqual(self.terminal.wait_for_exit(), 0)
        self.assertIsNone(process_state(self.agent))
        self.assertEqual(list(self.folder.glob("sysalibi-output-*")), [])

    def test_the_output_survives_the_recorder_and_the_screen(self):
        os.kill(self.recorder, signal.SIGKILL)
        self.say("recorder gone")
        self.terminal.wait_for("recorder gone", "the recording has ended")
        os.kill(self.terminal.pid(), signal.SIGKILL)
        self.terminal.wait_for_exit()
        self.assert_output_flows()


class Others(CaptureTest, ScreenTest):
    def test_ending_an_attached_recording_spares_its_target(self):
        target = self.enterContext(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        terminal = self.screen("watch", "--pid", target.pid, TMPDIR=self.folder)
        terminal.wait_for("live", "attached to")
        terminal.press("Q", "e", "Enter")
        self.assertEqual(terminal.wait_for_exit(), 0)
        self.assertIsNone(target.poll())

    def test_under_sudo_the_screen_and_the_output_are_the_user_s(self):
        require_root()
        user = pwd.getpwnam("nobody")
        os.chown(self.folder, user.pw_uid, user.pw_gid)
        terminal = self.screen(
            "watch", "--", "sh", "-c", "echo I am $(id -un) > /dev/stdout",
            TMPDIR=self.folder, SUDO_UID=user.pw_uid, SUDO_GID=user.pw_gid,
        )
        terminal.wait_for("the recording has ended")
        (output,) = self.folder.glob("sysalibi-output-*")
        self.assertIn("I am nobody", output.read_text())
        self.assertIn(f"Uid:\t{user.pw_uid}\t", Path(f"/proc/{terminal.pid()}/status").read_text())
        self.quit(terminal)

    def test_a_failure_to_start_is_reported(self):
        terminal = self.screen("watch", "--case", self.write("bad", "text"), "--", "touch", "ran")
        self.assertEqual(terminal.wait_for_exit(), 1)
        terminal.wait_for("sysalibi: ")
        self.assertFalse(Path(self.folder, "ran").exists())

    def test_it_needs_a_terminal(self):
        self.assertIn("needs a terminal", self.sysalibi("watch", "--", "true", status=2).stderr)
