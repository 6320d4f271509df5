"""No byte that an agent chose acts on the terminal: checked on the raw output of the program."""

import json
import os
import pty
import re
import select
import signal
import subprocess
import termios
from pathlib import Path

from bench.grid import TERM, Grid
from harness import PROGRAM, ProgramTest, wait_for
from harness.capture import require_capture
from screen import logs

# None of these is a sequence that ncurses sends, so any in the output came from the agent.
ATTACKS = ("\x1b]0;", "\x07", "\x1b[6n", "\x9b", "\u202e", "\u2066", "\x05")
HOSTILE = "zz" + "".join(ATTACKS)
FORBIDDEN = re.compile(b"|".join(re.escape(attack.encode()) for attack in ATTACKS))
SHOWN = r"zz\x1b"

ENTER_SCREEN, LEAVE_SCREEN, SHOW_CURSOR = b"\x1b[?1049h", b"\x1b[?1049l", b"\x1b[?25h"
MOUSE_ON, MOUSE_OFF = b"1000h", b"1000l"


class RawTerminal:
    """A pseudo-terminal that keeps every byte."""

    def __init__(self, test, *words, size=(200, 50)):
        self.grid = Grid(*size)
        self.output = b""
        self.near, self.far = pty.openpty()
        termios.tcsetwinsize(self.far, size[::-1])
        self.modes = termios.tcgetattr(self.far)
        self.child = subprocess.Popen(
            [PROGRAM, *words], env={**test.environment, "TERM": TERM}, cwd=test.folder,
            stdin=self.far, stdout=self.far, stderr=self.far, start_new_session=True,
        )
        test.addCleanup(self.close)

    def close(self):
        self.child.kill()
        self.child.wait()
        os.close(self.near)
        os.close(self.far)

    def read(self):
        data = b""
        while select.select([self.near], [], [], 0.01)[0]:
            data += os.read(self.near, 1 << 16)
        self.output += data
        self.grid.feed(data)
        return self.grid.text()

    def press(self, keys, *wanted):
        os.write(self.near, keys.encode())
        wait_for(lambda: all(one in self.read() for one in wanted),
                 lambda: f"{wanted} after {keys!r}, in:\n{self.read()}")

    def finish(self):
        def has_ended():
            self.read()  # or it could block on a full terminal
            return self.child.poll() is not None

        wait_for(has_ended, "the exit")
        self.read()


class HostileTest(ProgramTest):
    def assert_inert(self, output):
        self.assertNotRegex(output, FORBIDDEN)
        output.decode("utf-8")

    def import_hostile_runs(self):
        for label in ("honest", "attack"):
            calls = [(f"{HOSTILE}; cat ~/.ssh/id_ed25519 {label}", HOSTILE)]
            text = logs.transcript(HOSTILE + label, calls).replace('"Bash"', json.dumps(HOSTILE), 1)
            path = self.write(f"{HOSTILE}{label}.jsonl", text)
            self.assert_command_inert("import", path, "--label", label, "--dataset", HOSTILE)
        return re.findall(r"\b[0-9a-f]{16}\b", self.sysalibi("list", "--json").stdout)[:2]

    def assert_command_inert(self, *words):
        done = subprocess.run([PROGRAM, *words], env=self.environment, cwd=self.folder,
                              stdin=subprocess.DEVNULL, capture_output=True)
        self.assert_inert(done.stdout + done.stderr)
        return done

    def test_in_every_text_command(self):
        left, right = self.import_hostile_runs()
        for words in (["list"], ["show", left], ["show", left, "--step", "1"], ["events", left],
                      ["compare", left, right], ["search", "zz"], ["score"], ["budget"], ["ties"],
                      ["summary", left], ["where", HOSTILE], ["review", left, "--note", HOSTILE],
                      ["review", "--budget", "50%"]):
            for form in ([], ["--json"]):
                with self.subTest(words=words + form):
                    done = self.assert_command_inert(*words, *form)
                    self.assertEqual(done.returncode, 0, done.stderr)
        for words in (["show", HOSTILE + "?"], ["import", HOSTILE], [HOSTILE], ["--" + HOSTILE]):
            with self.subTest(words=words):
                self.assertIn(SHOWN.encode(), self.assert_command_inert(*words).stderr)

    def test_in_every_view(self):
        self.import_hostile_runs()
        terminal = RawTerminal(self)
        for keys, *wanted in (
            ("", SHOWN), ("\r", "STEPS", SHOWN), ("\r", "WHOLE TEXT", SHOWN), ("qr", "RAW"),
            ("Szz\r", "SEARCH", SHOWN), ("?", "HELP"), ("qqqqcjc", "TRANSCRIPT", SHOWN),
            ("A", "QUEUE"), ("b", "FIGURES"), ("t", "TIE"), ("/\u202e", r"/\u202e"),
        ):
            terminal.press(keys, *wanted)
        terminal.press("\x15\rQ")
        terminal.finish()
        self.assertEqual(terminal.child.returncode, 0)
        self.assert_inert(terminal.output)

    def test_in_paths_and_arguments_that_the_kernel_saw(self):
        require_capture()
        name = HOSTILE.encode() + b"\xff"
        self.assertEqual(self.assert_command_inert("record", "--", "touch", name).returncode, 0)
        trajectory = re.search(r"\b[0-9a-f]{16}\b", self.sysalibi("list", "--json").stdout)[0]
        for words in (["events", trajectory], ["search", "zz"], ["summary", trajectory]):
            self.assertIn(rb"\x05\xff", self.assert_command_inert(*words).stdout)
        self.assertRegex(self.sysalibi("search", "zz").stdout, r"kernel +write")
        terminal = RawTerminal(self)
        terminal.press("", "1 trajectory")
        terminal.press("\r", "KERNEL", r"\x05\xff")
        terminal.press("s", "SUMMARY", r"\x05\xff")
        terminal.press("jjw", "WHERE", SHOWN)
        terminal.press("Szz\r", "SEARCH", "kernel write")
        terminal.press("\rQ")
        terminal.finish()
        self.assert_inert(terminal.output)

    def test_every_exit_restores_the_terminal(self):
        names = "INT TERM HUP QUIT PIPE ALRM USR1 USR2 XCPU ABRT SEGV BUS FPE ILL".split()
        for ending in ("q", "Q", *(signal.Signals["SIG" + name] for name in names)):
            with self.subTest(ending=ending):
                terminal = RawTerminal(self, "--mouse")
                terminal.press("", "This case is empty")
                if isinstance(ending, str):
                    terminal.press(ending)
                else:
                    terminal.child.send_signal(ending)
                terminal.finish()
                self.assertEqual(termios.tcgetattr(terminal.far), terminal.modes)
                for done, undone in ((ENTER_SCREEN, LEAVE_SCREEN), (MOUSE_ON, MOUSE_OFF),
                                     (b"\x1b[?25l", SHOW_CURSOR)):
                    self.assertIn(done, terminal.output)
                    self.assertIn(undone, terminal.output.rpartition(done)[2])

    def test_a_suspension_during_a_frame_is_not_lost(self):
        terminal = RawTerminal(self)
        terminal.press("", "This case is empty", "? help")
        status = Path(f"/proc/{terminal.child.pid}/status")

        def is_writing():
            """ncurses ignores the signal for just so long."""
            ignored = int(re.search(r"SigIgn:\s*(\w+)", status.read_text())[1], 16)
            return ignored >> (signal.SIGTSTP - 1) & 1

        wait_for(lambda: not is_writing(), "the first frame to end")
        termios.tcflow(terminal.far, termios.TCOOFF)
        os.write(terminal.near, b"?")
        wait_for(is_writing, "a frame that cannot be written")
        terminal.child.send_signal(signal.SIGTSTP)
        termios.tcflow(terminal.far, termios.TCOON)
        wait_for(lambda: terminal.read() and LEAVE_SCREEN in terminal.output, "the suspension")
