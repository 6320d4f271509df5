"""Long work gives way to the keys, and still ends with the right answer."""

from harness.scores import import_scores
from harness.terminal import ScreenTest


class SlowWorkTest(ScreenTest):
    def setUp(self):
        super().setUp()
        import_scores(self, "big", [(f"r{run}", "honest", "", {"m": range(run * 20, run * 20 + 20)})
                                    for run in range(1000)])
        self.terminal = self.screen()

    def test_keys_typed_ahead_wait_for_the_rows_that_they_act_on(self):
        self.terminal.press("G", "Enter")
        self.terminal.wait_for("r999", "step 1/20")
        self.terminal.press("A", "j", "3")
        self.terminal.wait_for("1 of 200 reviewed", "3/200")
        self.terminal.press("b", "Right", "t", "Enter")
        self.terminal.wait_for("r985", "step 1/20")
        self.quit(self.terminal)

    def test_a_queue_that_keys_interrupt_is_drawn_up_whole(self):
        self.terminal.wait_for("1/1000")
        self.terminal.press("A")
        for _ in range(20):
            self.terminal.press("C-l")
        self.assertNotIn("interrupt", self.terminal.wait_for("0 of 200 reviewed"))
        self.quit(self.terminal)

    def test_a_budget_that_keys_interrupt_is_read_whole(self):
        self.terminal.wait_for("1/1000")
        self.terminal.press("b", *["Right", "Left"] * 10, "Right")
        self.assertNotIn("interrupt", self.terminal.wait_for("budget 1.5% of 20,000 steps"))
        self.quit(self.terminal)

    def test_escape_drops_a_filter_that_is_under_way(self):
        self.terminal.wait_for("1/1000")
        self.terminal.press("f", "path:*.pem", "Enter", "Escape")
        self.terminal.press("f")
        self.terminal.wait_for("filter:")
        self.terminal.press("Escape")
        self.terminal.wait_for("sysalibi  1000 trajectories", "1/1000", "f filter")
        self.quit(self.terminal)
