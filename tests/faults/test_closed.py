"""The terminal, or the reader of a pipe, goes away."""

import os
import signal

import harness
from faults.common import AgentTest, FaultTest, start_on_terminal
from harness import wait_for
from harness.usage import all_help, flags_of

# These print only after they have run the kernel's probes or a sandbox.
NEED_PRIVILEGE = {"doctor", "listen", "replay", "visibility"}
ALTERNATE_SCREEN = b"\033[?1049h"


class Pipe(FaultTest):
    def commands(self):
        source = self.samples()
        self.case.write_bytes(source.read_bytes())
        one, other, spare = (run["id"] for run in self.json("list")[:3])
        return [
            ["--help"], ["--version"], ["list"], ["show", one], ["events", one], ["search", "e"],
            ["summary", one], ["where", "/bin/sh"], ["compare", one, other], ["disagree", one],
            ["budget"], ["ties"], ["review"], ["verify", one], ["export", one], ["score", one],
            ["import", self.logs(1, 1), "--json"], ["merge", self.old_case("old.case"), "--json"],
            ["remove", spare, "--yes", "--json"], ["demo", "--json"],
        ]

    def run_unread(self, words, **options):
        reader, writer = os.pipe()
        os.close(reader)
        process = self.start(*words, stdout=writer, **options)
        os.close(writer)
        return process.communicate()[1], process.returncode

    def test_every_command_ends_by_the_signal_or_else_with_an_error(self):
        commands = self.commands()
        printing = {name for name in all_help() if "--json" in flags_of(name)}
        self.assertEqual(printing - {words[0] for words in commands}, NEED_PRIVILEGE)
        for words in commands:
            with self.subTest(words[0]):
                if self.chance.choice([True, False]):
                    self.assertEqual(self.run_unread(words)[1], -signal.SIGPIPE)
                else:  # it inherits Python's way of ignoring the signal
                    errors, status = self.run_unread(words, restore_signals=False)
                    self.assertEqual((status, errors.count("Broken pipe")), (1, 1), errors)
        self.sysalibi("verify")


class Terminal(AgentTest):
    def hang_up(self, words, hangup, ready=lambda: None):
        """Closes the terminal under the screen, and returns the status with which that ends."""
        self.environment["TMPDIR"] = str(self.folder)
        screen, terminal = start_on_terminal(
            [harness.PROGRAM, *words], self.folder, self.environment,
            lambda: signal.signal(signal.SIGHUP, hangup))
        self.addCleanup(screen.kill)
        self.addCleanup((self.folder / "stop").touch)
        with terminal:
            drawn = b""
            while ALTERNATE_SCREEN not in drawn:
                drawn += terminal.read(65536)
            ready()
        wait_for(lambda: screen.poll() is not None, "the screen to end")
        return screen.returncode

    def test_the_screen_ends(self):
        self.old_case()
        self.assertIn(self.hang_up([], signal.SIG_DFL), (0, 1, -signal.SIGHUP))
        self.assertIn(self.hang_up([], signal.SIG_IGN), (0, 1))
        self.assert_sound()

    def check_watch(self, hangup):
        self.hang_up(["watch", *self.RECORDING], hangup, lambda: self.await_steps(1))
        self.assertEqual(self.run_state(), "live")
        self.finish_agent()
        self.assert_whole()

    def test_watch_goes_on_recording(self):
        self.check_watch(signal.SIG_DFL)

    def test_so_it_does_under_nohup(self):
        self.check_watch(signal.SIG_IGN)

    def test_record_with_no_reader_for_its_messages(self):
        recorder = self.start_agent()
        recorder.stderr.close()
        self.finish_agent()
        self.assertEqual(recorder.wait(), 0)
        self.assert_whole()
