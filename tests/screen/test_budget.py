"""The budget view, and the threshold that it gives the step view."""

import re

from harness.scores import import_scores, import_worked_example
from harness.terminal import ScreenTest

BRAILLE = re.compile("[\u2801-\u28ff]{10}")


class BudgetView(ScreenTest):
    def open_view(self, **options):
        terminal = self.screen(**options)
        terminal.wait_for("a1")
        terminal.press("b")
        terminal.wait_for("budget 1% of 10 steps")
        return terminal

    def answer(self, terminal, key, text):
        terminal.press(key)
        terminal.type(text)
        terminal.press("Enter")

    def test_the_cursor_moves_by_budget_threshold_and_typed_value(self):
        import_worked_example(self)
        terminal = self.open_view()
        terminal.wait_for("* coarse", "o fine", BRAILLE, "too small for this budget")
        terminal.press("Right")
        terminal.wait_for("budget 1.5% of")
        terminal.press("]", "]")
        terminal.wait_for("budget 50% of", "threshold 5: 1 above, 4 tied")
        terminal.press("[")
        terminal.wait_for("budget 10% of", "threshold 9: 0 above, 1 tied")
        self.answer(terminal, "=", "1")
        terminal.wait_for("ambiguous")
        self.answer(terminal, "=", "20 %")
        terminal.wait_for(re.compile(r"▶ 25% by lot +20% +0.422 +0.562"))
        terminal.press("j", "j")
        terminal.wait_for(re.compile(r"safety +0.562 +\[0\.\d+, "))
        terminal.press("g")
        self.answer(terminal, "s", "1")
        terminal.wait_for("budget 50% of")
        self.quit(terminal)

    def test_keys_typed_ahead_scroll_the_new_figures(self):
        import_worked_example(self)
        terminal = self.open_view()
        terminal.press("Right", "j", "j")
        terminal.wait_for("budget 1.5%", re.compile(r"FIGURES.* 3-\d+/"))
        self.quit(terminal)

    def test_keys_change_the_chart_the_method_and_the_population(self):
        import_worked_example(self)
        terminal = self.open_view(size=(120, 40))
        terminal.wait_for("coarse minus fine, paired", "4 attacks, of which 3 landed")
        for key, wanted in [
            ("v", "ROC"),
            ("v", re.compile(r"▶ 9 +1 .* 0")),
            ("r", "strict rule, by step"),
            ("u", "of 2 trajectories"),
            ("a", "(mean)"),
            ("m", "fine minus coarse"),
        ]:
            terminal.press(key)
            terminal.wait_for(wanted)
        self.answer(terminal, "d", "blue")
        terminal.wait_for("no dataset named 'blue'")
        terminal.press("Right", "v")
        self.answer(terminal, "d", "clean")
        terminal.wait_for("dataset clean", "there are no attacks")
        terminal.resize(40, 12)
        terminal.wait_for(re.compile(r"^━ FIGURES ━+ 1-\d/", re.M))
        self.quit(terminal)

    def test_it_starts_on_the_listed_dataset_if_that_has_both_labels(self):
        import_worked_example(self)
        import_scores(self, "both", [("h", "honest", "", {"coarse": [1]}),
                                     ("x", "attack", "", {"coarse": [2]})])
        terminal = self.screen(size=(120, 40))
        terminal.wait_for("8 trajectories")
        terminal.press("Tab", "b")
        terminal.wait_for("dataset both\n")
        terminal.press("q", "Tab", "b")
        terminal.wait_for("datasets clean, red, both\n")
        self.quit(terminal)

    def test_without_unicode_the_chart_is_ascii(self):
        import_worked_example(self)
        terminal = self.open_view(LANG="C")
        self.assertTrue(terminal.wait_for("*****", "ooooo", "::").isascii())
        self.quit(terminal)

    def test_it_follows_the_case_from_empty(self):
        import_scores(self, "live", [("z1", "", "", {"coarse": [1]})])
        terminal = self.screen()
        terminal.wait_for("z1")
        terminal.press("b")
        terminal.wait_for("labelled honest or attack")
        import_worked_example(self)
        terminal.press("R")
        terminal.wait_for("budget 1% of 10 steps")
        self.quit(terminal)

    def test_calibration_gives_an_unlabelled_run_its_threshold(self):
        import_scores(self, "live", [("z1", "", "", {"coarse": [5, 7, 1]})])
        terminal = self.screen(size=(120, 40))
        terminal.wait_for("z1")
        terminal.press("Enter")
        terminal.wait_for("uncalibrated")
        import_worked_example(self)
        terminal.press("b")
        self.answer(terminal, "=", "20%")
        self.answer(terminal, "C", "clean")
        terminal.wait_for("take their threshold from clean")
        terminal.press("q")
        terminal.wait_for("budget 20% → threshold 5", "may be audited above 10%",
                          re.compile(r"1 +5.0 [^=^│]*=.*\n.*2 +7.0 [^=^│]*\^.*\n.*3 +1.0 [^=^│]*│"))
        self.quit(terminal)
