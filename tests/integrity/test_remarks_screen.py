"""Remarks in the step view, and the digest that watch leaves behind."""

import re

from harness.capture import require_capture
from harness.terminal import ScreenTest
from integrity.test_verify import VerifyTest


class RemarksOnScreen(ScreenTest, VerifyTest):
    def test_they_stand_with_the_evidence_and_mark_their_step(self):
        self.add_run("run")
        self.add_trace("run")
        self.edit("INSERT INTO remark VALUES (1, 1, 0, 5, 0, 'sandbox', 'bwrap', 'No network.'),"
                  " (1, 2, 2, 5, 1, 'replay', 'differs', 'Other output.'),"
                  " (1, 3, 3, 5, 0, 'replay', 'matched', 'Same output.'),"
                  " (1, 4, 0, 5, 1, 'kernel', 'tainted', 'Tainted.')")
        terminal = self.screen(size=(100, 24))
        terminal.wait_for("run")
        terminal.press("Enter")
        terminal.wait_for("* This run's kernel: Tainted.", re.compile(r"\* bash cat f2"))
        self.assertNotRegex(terminal.capture(), r"\* bash cat f3|Other output|No network")
        terminal.press("Down")
        terminal.wait_for("* replay: Other output.")
        terminal.press("Home")
        terminal.wait_for("This run's sandbox: No network.")
        self.quit(terminal)

    def test_watch_prints_the_digest_when_the_run_has_ended(self):
        require_capture()
        terminal = self.screen("watch", "--name", "run", "--", "true", size=(100, 24))
        terminal.wait_for("sysalibi: digest")
        self.quit(terminal)
        terminal.wait_for(f"digest {self.json('show', 'run')['digest']}")
