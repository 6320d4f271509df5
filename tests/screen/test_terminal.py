"""The screen as a citizen of the terminal: sizes, signals, colour and hostile text."""

import os
import re
import shlex
import signal

from harness import PROGRAM
from harness.terminal import ScreenTest, Terminal
from screen import logs

COLOUR = re.compile(r"\x1b\[(\d+;)*(3[0-8]|9[0-7])[;m]")


class TerminalTest(ScreenTest):
    def test_an_empty_case_says_what_to_do_and_then_fills(self):
        terminal = self.screen()
        terminal.wait_for("This case is empty", "sysalibi demo")
        logs.add(self, "latecomer", [("ls", "")])
        terminal.wait_for("1 trajectory", "latecomer")
        self.quit(terminal)
        terminal.wait_until_restored()

    def test_signals_restore_the_terminal(self):
        for number, status in ((signal.SIGINT, 0), (signal.SIGTERM, 143), (signal.SIGHUP, 129)):
            with self.subTest(signal=number.name):
                terminal = self.screen()
                terminal.wait_for("This case is empty")
                os.kill(terminal.pid(), number)
                self.assertEqual(terminal.wait_for_exit(), status)
                terminal.wait_until_restored()

    def test_suspends_and_resumes(self):
        self.environment["HISTFILE"] = ""  # or bash writes it while its home is being removed
        shell = Terminal(["bash", "--norc", "-i"], self.environment, self.folder)
        self.addCleanup(shell.close)
        shell.type(f"{shlex.quote(str(PROGRAM))}\n")
        shell.wait_for("This case is empty")
        shell.press("C-z")
        shell.wait_for("Stopped")
        self.assertEqual(shell.state("alternate_on"), "0")
        shell.type("fg; exit\n")
        shell.wait_for("This case is empty")
        self.quit(shell)

    def test_any_size_keeps_the_selection(self):
        logs.add(self, "run", [(f"echo {n}", f"result-{n}") for n in range(1, 60)])
        terminal = self.screen()
        terminal.wait_for("1 trajectory")
        terminal.press("Enter", "G")
        terminal.wait_for("step 59/59")
        for size in ((40, 12), (200, 50), (60, 30)):
            terminal.resize(20, 5)
            terminal.wait_for("Window too small")
            terminal.resize(*size)
            terminal.wait_for(re.compile(r"▶59 .* echo 59"))
        self.quit(terminal)

    def test_hostile_text_is_visible_and_inert(self):
        logs.add(self, "run", [("echo \x1b[2J\u202eabc", "\x1b]0;owned\x07" + "漢" * 60)])
        terminal = self.screen()
        terminal.wait_for("1 trajectory")
        terminal.press("Enter")
        terminal.wait_for(r"$ echo \x1b[2J\u202eabc", r"\x1b]0;owned\x07")
        terminal.wait_until(lambda text: text.count("漢") == 60, "every wide character")
        self.assertNotIn("owned", terminal.state("pane_title"))
        self.quit(terminal)

    def test_colour_and_unicode_are_optional(self):
        logs.add(self, "run", [("echo é", "")], "--label", "attack")
        usual = self.screen()
        usual.wait_for("attack")
        self.assertRegex(usual.capture(styles=True), COLOUR)

        plain = self.screen(NO_COLOR="1", LANG="C")
        plain.wait_for("attack")
        plain.press("Enter")
        self.assertTrue(plain.wait_for("= STEPS", r"echo \u00e9", "? help").isascii())
        self.assertNotRegex(plain.capture(styles=True), COLOUR)

    def test_logs_open_without_being_kept(self):
        path = self.write("run.jsonl", logs.transcript("passing", [("ls", "")]))
        terminal = self.screen(path)
        terminal.wait_for("passing", "nothing is kept")
        self.quit(terminal)
        self.assertIn("passing", self.sysalibi(path).stdout)
        self.assertFalse(self.case.exists())
        self.assertIn("neither a command nor a file", self.sysalibi("lsit", status=2).stderr)
