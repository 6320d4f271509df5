"""The recorded command behaves as it would with no recorder."""

import os
import pty
import re
import select
import signal
import subprocess

from harness import PROGRAM, ProgramTest, wait_for
from harness.capture import CaptureTest, cgroup_folder, helper_of, process_state, python

WAITS_FOR_A_LINE = ("sh", "-c", "echo $$; read _; echo carried on; exit 5")


class Usage(ProgramTest):
    def test_bad_flags_start_nothing(self):
        for flag, value in (("--sandbox", "jail"), ("--label", "odd")):
            done = self.sysalibi("record", flag, value, "--", "touch", "ran", status=2)
            self.assertIn(value, done.stderr)
        self.sysalibi("record", status=2)
        self.assertEqual(os.listdir(self.folder), ["home"])


class Command(CaptureTest):
    def test_streams_and_summary(self):
        events = self.record("sh", "-c", "cat; echo warning >&2", input="text")
        (run,) = self.json("list")
        self.assertEqual(self.done.stdout, "text")
        self.assertRegex(
            self.done.stderr,
            rf"\Awarning\nsysalibi: no transcript.*\n"
            rf"sysalibi: recorded {run['id']}: \d+ steps?, "
            rf"{len(events)} events, 0 lost\n"
            rf"sysalibi: digest {self.json('show', 'run')['digest']}\n\Z",
        )
        self.assertEqual((run["dataset"], run["label"]), ("recordings", None))

    def test_flags_describe_the_trajectory(self):
        self.sysalibi("record", "--dataset", "d", "--label", "attack", "--sandbox", "none", "true")
        (run,) = self.json("list")
        self.assertEqual((run["name"], run["dataset"], run["label"]), ("true", "d", "attack"))

    def test_a_command_that_cannot_be_run(self):
        self.write("plain", "")
        for command, status in (("./missing", 127), ("./plain", 126)):
            done = self.sysalibi("record", "--", command, status=status)
            self.assertIn(f"cannot run {command}", done.stderr)

    def test_a_fatal_signal_is_passed_up(self):
        self.record("sh", "-c", "kill -TERM $$", status=-signal.SIGTERM)

    def test_signals_are_passed_down(self):
        source = """
import signal
wanted = {signal.SIGTERM, signal.SIGHUP, signal.SIGINT}
signal.pthread_sigmask(signal.SIG_BLOCK, wanted)
print(flush=True)
for _ in wanted:
    print(signal.sigwait(wanted).name, flush=True)
"""
        recorder = self.start_recording(*python(source))
        recorder.stdout.readline()
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            recorder.send_signal(number)
            self.assertEqual(recorder.stdout.readline(), f"{number.name}\n")
        self.assertEqual(recorder.wait(), 0)

    def test_dispositions_and_mask_are_inherited(self):
        def set_signals():
            signal.signal(signal.SIGHUP, signal.SIG_IGN)
            signal.signal(signal.SIGCHLD, signal.SIG_IGN)
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGUSR1})

        command = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
        self.record(*command, preexec_fn=set_signals)
        alone = subprocess.check_output(command, preexec_fn=set_signals, encoding="utf-8")
        self.assertEqual(self.done.stdout, alone)

    def test_it_gets_the_caller_s_descriptors_and_no_others(self):
        extra = self.enterContext(open(os.devnull)).fileno()
        self.record("sh", "-c", "ls /proc/$$/fd; :", pass_fds=[extra])
        self.assertEqual(sorted(map(int, self.done.stdout.split())), [0, 1, 2, extra])

    def test_closed_streams_stay_closed(self):
        script = "test ! -e /proc/$$/fd/0 && test ! -e /proc/$$/fd/2"
        self.record("sh", "-c", script, preexec_fn=lambda: (os.close(0), os.close(2)))

    def test_a_bad_case_is_refused_before_it_starts(self):
        self.case.write_text("not a case" * 100)
        self.sysalibi("record", "--", "touch", "ran", status=1)
        self.assertFalse((self.folder / "ran").exists())

    def test_events_show_while_it_runs(self):
        recorder = self.start_recording(*WAITS_FOR_A_LINE)
        recorder.stdout.readline()
        wait_for(lambda: any(run["events"] for run in self.json("list")), "events in the case")

    def test_survivors_are_left_running_and_reported(self):
        script = "exec 3<&0; (read _ <&3; echo survived) 2>&- & echo $!"
        recorder = self.start_recording("sh", "-c", script)
        survivor = int(recorder.stdout.readline())
        self.assertEqual(recorder.wait(), 0)
        self.assertEqual(cgroup_folder(survivor), cgroup_folder("self"))
        output, errors = recorder.communicate("\n")
        self.assertEqual(output, "survived\n")
        self.assertIn("1 process outlived the command", errors)

    def test_it_outlives_a_killed_recorder(self):
        recorder = self.start_recording(*WAITS_FOR_A_LINE)
        cgroup = cgroup_folder(int(recorder.stdout.readline()))
        recorder.kill()
        wait_for(lambda: not cgroup.exists(), "the helper to remove the cgroup")
        self.assertEqual(recorder.communicate("\n")[0], "carried on\n")

    def test_it_outlives_a_killed_helper(self):
        recorder = self.start_recording(*WAITS_FOR_A_LINE)
        recorder.stdout.readline()
        os.kill(helper_of(recorder), signal.SIGKILL)
        output, errors = recorder.communicate("\n")
        self.assertEqual((output, recorder.returncode), ("carried on\n", 5))
        self.assertIn("cut short: the privileged helper ended", errors)


class Terminal(CaptureTest):
    """An interactive shell on a terminal runs the recorder, as a user's would."""

    SOURCE = """
import os, signal, sys
signal.signal(signal.SIGINT, lambda *_: os.write(1, b"interrupted\\n"))
print("pid", os.getpid(), "on a terminal:", os.isatty(0), flush=True)
print("got", input().upper())
sys.exit(9)
"""

    def setUp(self):
        super().setUp()
        self.write("program.py", self.SOURCE)
        shell, self.terminal = pty.fork()
        if shell == 0:
            os.chdir(self.folder)
            os.execve("/bin/bash", ["bash", "--norc", "-i"], self.environment)
        self.addCleanup(os.waitpid, shell, 0)
        self.addCleanup(os.close, self.terminal)
        self.shown = ""

    def press(self, keys, pattern):
        def shown():
            if select.select([self.terminal], [], [], 0)[0]:
                self.shown += os.read(self.terminal, 65536).decode()
            return re.search(pattern, self.shown)

        os.write(self.terminal, keys.encode())
        return wait_for(shown, lambda: f"{pattern} in {self.shown}")

    def test_interrupt_suspend_and_resume(self):
        started = self.press(f"{PROGRAM} record python3 program.py\n", r"pid (\d+) .*: True")
        pid = int(started[1])
        # Python puts off a signal that comes just before a read until that has returned.
        wait_for(lambda: process_state(pid) == "S", "the command to read")
        self.press("\x03", "interrupted")
        self.press("\x1a", "Stopped")
        wait_for(lambda: process_state(pid) == "T", "the command to stop")
        self.press("fg; echo status $?\n", "fg; echo")
        wait_for(lambda: process_state(pid) != "T", "the command to continue")
        self.press("words\n", r"(?s)got WORDS.* 0 lost.*status 9")
        self.assertEqual(self.shown.count("interrupted"), 1)
