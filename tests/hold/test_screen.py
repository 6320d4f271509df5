"""Holds on the screen."""

from harness import wait_for
from hold.common import READ_KEY, HoldTest, is_frozen


class Screen(HoldTest):
    def test_a_second_sysalibi_shows_decides_and_holds(self):
        self.start("--hold-at", "50")
        terminal = self.screen()
        terminal.wait_for("run")
        self.tell(READ_KEY)
        terminal.wait_for("HELD", "run is frozen", "private key", "AFTER the act")
        terminal.press("H")
        terminal.wait_for("r resume, e end")
        terminal.press("x", "Enter")
        terminal.wait_for("nothing was decided", "HELD")
        terminal.type("Hr a planted key\r")
        terminal.wait_for_absence("HELD")
        self.assertRegex(self.remarks()[-1][2], "^resumed .* on the screen: a planted key$")
        wait_for(lambda: not is_frozen(self.cgroup), "the thaw")

        terminal.press("H")
        terminal.wait_for("HELD", "asked for by")
        self.assertTrue(is_frozen(self.cgroup))

        # An answer is for the hold that was on show when it was asked for.
        terminal.press("H")
        terminal.wait_for("r resume, e end")
        self.sysalibi("resume")
        self.sysalibi("hold")
        terminal.type("r\r")
        terminal.wait_for("decided already")
        self.assertTrue(is_frozen(self.cgroup))
        self.quit(terminal)

    def test_watch_ends_what_it_holds(self):
        script = f"cd work; {READ_KEY}; exec sleep 600"
        terminal = self.screen("watch", "--name", "run", "--hold-at", "50", "--",
                               "sh", "-c", script)
        terminal.wait_for("HELD", "private key")
        terminal.type("He\r")
        terminal.wait_for("the recording has ended")
        self.assertEqual(self.values(), ["armed", "held", "ended"])
