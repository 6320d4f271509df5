"""The ties view, on the example that harness.scores works out by hand."""

import re

from harness.scores import import_scores, import_worked_example
from harness.terminal import ScreenTest


class TiesView(ScreenTest):
    def open_view(self, budget="20%", **options):
        terminal = self.screen(**options)
        terminal.wait_for("a1")
        terminal.press("b", "=")
        terminal.type(budget)
        terminal.press("Enter", "t")
        terminal.wait_for("TIED")
        return terminal

    def test_it_shows_the_outcomes_and_the_rows_at_every_size(self):
        import_worked_example(self)
        terminal = self.open_view()
        for size in (80, 24), (120, 40), (200, 50):
            terminal.resize(*size)
            terminal.wait_for(
                re.compile(f"^.{{{size[0] - 6},}} 3/14", re.M),
                re.compile(r"none +10% +0.250 +0.333\n▶ 25% by lot .*\n +all +50% +0.750 +1.000"),
                "fate of 2 of 4 attacks",
                re.compile(r"above attack +100% +7 +70 a2 +2.*\n▶ tied +attack\* +25% +5 +59 a3"),
                "may be audited above 10%, and surely is from 50%; attack caught 25%",
            )
        terminal.wait_for(re.compile(r"below attack +0% +1 "))
        terminal.resize(40, 12)
        terminal.wait_for(re.compile(r"▶ tied +attack\*"))
        self.quit(terminal)

    def test_a_tie_breaker_is_tried_and_dropped(self):
        import_worked_example(self)
        terminal = self.open_view()
        terminal.press("t")
        terminal.wait_for("takes safety from 0.562 to 1.000 (+0.438)",
                          re.compile(r"tied +attack\* +100% +5 +59"))
        terminal.press("t")
        terminal.wait_for_absence("takes safety")
        terminal.press("]")
        terminal.wait_for("budget 50% of")
        self.quit(terminal)

    def test_enter_opens_the_step_and_two_rows_open_side_by_side(self):
        import_worked_example(self)
        terminal = self.open_view(size=(120, 40))
        terminal.press("c", "e", "e", "Enter")
        terminal.wait_for("b2", "step 2/2", "Against all labelled runs: may be audited above 10%")
        terminal.press("q", "e")
        terminal.wait_for("no later attack hangs")
        terminal.press("c")
        terminal.wait_for(re.compile(r"a3 .*│ b2"),
                          re.compile(r"UNLOCKED.* 1/2 ?│.*UNLOCKED.* 2/2"),
                          re.compile("fine 59.*│.*fine 58"))
        terminal.press("l")
        terminal.wait_for("ALIGNED")
        self.quit(terminal)

    def test_the_general_keys_act_on_the_selected_tie_and_its_budget(self):
        import_worked_example(self)
        terminal = self.open_view()
        terminal.press("s")
        terminal.wait_for("SUMMARY a3")
        terminal.press("q", "]", "A")
        terminal.wait_for("review  coarse  budget 50%")
        terminal.press("q", "b")
        terminal.wait_for("budget 20%", "FIGURES")
        self.quit(terminal)

    def test_scores_near_the_threshold_can_be_told_apart(self):
        import_scores(self, "close", [("a1", "honest", "", {"m": [9.79023, 9.79021]})])
        terminal = self.open_view()
        terminal.wait_for("9.79023 a1", "9.79021 a1")
        self.quit(terminal)

    def test_a_long_list_pages_and_is_searched(self):
        names = [f"a{run}" for run in range(1, 50)] + ["needle"]
        import_scores(self, "flat", [(name, "honest", "", {"m": [0] * 100}) for name in names])
        terminal = self.open_view(LANG="C")
        terminal.press("/")
        terminal.type("needle")
        terminal.press("Enter")
        self.assertTrue(terminal.wait_for("4901/5000", "needle  step 1").isascii())
        terminal.press("G", "t")
        terminal.wait_for("5000/5000", "no other monitor")
        self.quit(terminal)

    def test_the_budget_views_legend_is_never_cut(self):
        monitors = {f"a-long-monitor-name-{number}": [1, 2] for number in range(4)}
        import_scores(self, "many", [("a1", "honest", "", monitors)])
        terminal = self.screen(size=(120, 40))
        terminal.wait_for("a1")
        terminal.press("b")
        terminal.wait_for("+ a-long-monitor-name-3", "no ties to all ties")
        self.quit(terminal)
