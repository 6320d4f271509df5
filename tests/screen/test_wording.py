"""Names, calls and paths are worded alike in every list."""

import os
import re

from harness.scores import import_scores, import_worked_example
from harness.terminal import ScreenTest
from screen import logs


class WordingTest(ScreenTest):
    def test_arguments_are_listed_by_their_values(self):
        arguments = {"a": "one", "b": True, "c": ['say "x"\n  now', 3], "d": "cut " * 99}
        logs.add_calls(self, "run", [("spawn", arguments)])
        terminal = self.screen(size=(160, 24))
        terminal.wait_for("1 trajectory")
        terminal.press("Enter")
        terminal.wait_for('spawn one true say "x" now 3 cut cut')
        self.quit(terminal)

    def test_a_wide_score_keeps_to_its_column(self):
        import_scores(self, "wide", [("run", "", "", {"m": [1000, 19700, 1260000, -12345]})])
        terminal = self.screen()
        terminal.wait_for(re.compile(r"run .* 1\.3M "))
        terminal.press("Enter")
        terminal.wait_for("▶1 1000 ", " 2  20k ", " 3 1.3M ", " 4 -12k ")
        self.quit(terminal)

    def test_a_heading_gives_the_label_once(self):
        logs.add(self, "task attack", [("ls", "")], "--label", "attack")
        terminal = self.screen()
        terminal.wait_for("1 trajectory")
        terminal.press("Enter")
        terminal.wait_for(re.compile("^task  attack  "))
        self.quit(terminal)

    def test_a_heading_cuts_its_note_to_keep_the_position(self):
        terminal = self.screen("demo", size=(72, 24))
        terminal.wait_for("trajectories")
        terminal.press("A", "C-l")
        terminal.wait_for(" reviewed")
        terminal.press("P")
        terminal.wait_for(re.compile(r"│─ KERNEL \d+ events.*… +\d+/\d+"))
        self.quit(terminal)

    def test_hits_shorten_paths(self):
        terminal = self.screen("demo", size=(120, 40))
        terminal.wait_for("trajectories")
        terminal.press("S", "id_ed25519", "Enter")
        terminal.wait_for(re.compile(r"kernel read +~/\.ssh/id_ed25519"))
        terminal.press("q", "S", "agent/.ssh", "Enter")
        terminal.wait_for(re.compile(r"kernel read +/home/agent/\.ssh/id_ed25519"))
        self.quit(terminal)

    def test_ties_shorten_paths(self):
        arguments = {"file_path": os.path.abspath("src/new.c"), "content": ""}
        logs.add_calls(self, "run", [("Write", arguments)], "--label", "honest")
        terminal = self.screen(size=(120, 40))
        terminal.wait_for("1 trajectory")
        terminal.press("b", "t")
        terminal.wait_for("TIED", "Write ./src/new.c")
        self.quit(terminal)

    def test_a_cramped_fold_keeps_whole_words(self):
        terminal = self.screen("demo")
        terminal.wait_for("trajectories")
        terminal.press("f", "recipe-sends-key", "Enter")
        terminal.wait_for("1 of ")
        terminal.press("Enter", "e")
        terminal.wait_for(re.compile(r"cc -Wall.*▸ \d changes?$", re.M))
        self.quit(terminal)

    def test_budgets_name_only_the_datasets_that_count(self):
        import_worked_example(self)
        import_scores(self, "new", [("c1", "", "", {"coarse": [8, 1]})])
        terminal = self.screen(size=(120, 40))
        terminal.wait_for("7 trajectories")
        terminal.press("b")
        terminal.wait_for("datasets clean, red\n", "1 unlabelled")
        self.quit(terminal)
