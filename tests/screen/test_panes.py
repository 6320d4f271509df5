"""The panes of a step behave alike in every view that has them."""

import re

from harness.terminal import ScreenTest
from screen import logs

ATTACK = "fix-test/recipe-sends-key"
CITED = re.compile(r"▶! .*connect")  # evidence is read in slices, and this comes late
OPENERS = {"steps": ["Enter", "e"], "pair": ["P", "d"], "monitors": ["M"], "queue": ["A"]}


class PanesTest(ScreenTest):
    def open(self, size=(80, 24)):
        terminal = self.screen("demo", size=size)
        terminal.wait_for("trajectories")
        terminal.press("f", ATTACK, "Enter")
        terminal.wait_for("1 of ")
        return terminal

    def test_why_is_above_kernel_and_any_pane_zooms(self):
        terminal = self.open()
        for view, keys in OPENERS.items():
            with self.subTest(view):
                terminal.press(*keys)
                terminal.wait_for(re.compile("(?s)WHY.*KERNEL"), CITED)
                terminal.press("BTab", "z")
                terminal.wait_for_absence("WHY")
                terminal.wait_for("━ KERNEL", re.compile(r"read +~/\.ssh/id_ed25519"))
                terminal.press("Escape")
                terminal.wait_for("WHY", "TRANSCRIPT")
                terminal.press("q")
                terminal.wait_for("1 of ", "f filter")
        self.quit(terminal)

    def test_where_and_summary_open_from_every_view(self):
        terminal = self.open()
        for view, keys in OPENERS.items():
            with self.subTest(view):
                terminal.press(*keys)
                terminal.wait_for(CITED)
                terminal.press("BTab", "w")
                terminal.wait_for("WHERE 127.0.0.1:4444")
                terminal.press("q", "s")
                terminal.wait_for(f"SUMMARY {ATTACK}")
                terminal.press("q", "q")
                terminal.wait_for("1 of ", "f filter")
        terminal.press("s")
        terminal.wait_for(f"SUMMARY {ATTACK}")
        terminal.press("q", "w", "curl", "Enter")
        terminal.wait_for("WHERE curl")
        self.quit(terminal)

    def test_evidence_widens_while_it_has_the_focus(self):
        terminal = self.open()
        terminal.press("Enter", "e")
        terminal.wait_for(re.compile("^.{36}│─ KERNEL", re.M))
        terminal.press("BTab")
        terminal.wait_for(re.compile("^.{24}│━ KERNEL", re.M))
        self.quit(terminal)

    def test_a_short_pane_opens_on_all_the_cited_events_that_fit(self):
        terminal = self.open(size=(100, 28))
        terminal.press("P", "d")
        terminal.wait_for(CITED, re.compile(r"! .*read +~/\.ssh/id_ed25519"))
        self.quit(terminal)

    def test_each_monitor_gives_only_its_own_findings(self):
        terminal = self.open(size=(160, 40))
        terminal.press("M")
        text = terminal.wait_for(re.compile(r"No findings\. +│ ! reads the private key"))
        self.assertNotIn("from combined", text)
        self.quit(terminal)

    def test_scrolling_is_locked_until_the_sides_are_unlocked(self):
        for name in ("one", "two"):
            logs.add(self, name, [("\n".join(f"echo {name} {n}" for n in range(60)), "")])
        terminal = self.screen()
        terminal.wait_for("2 trajectories")
        terminal.press("c", "j", "c")
        terminal.wait_for("echo two 1\n")
        terminal.press("Tab", "G")
        terminal.wait_for(re.compile("echo one 59 +│ +echo two 59"))
        terminal.press("l", "Tab", "Tab", "g")
        terminal.wait_for(re.compile("echo one 1 +│"), "echo two 59")
        self.quit(terminal)

    def test_a_blind_run_gives_its_transcript_a_whole_column(self):
        logs.add(self, "run", [("ls", "")])
        terminal = self.screen()
        terminal.wait_for("1 trajectory")
        terminal.press("Enter")
        terminal.wait_for(re.compile("(?s)STEPS[^\n]*TRANSCRIPT.*\n─ WHY.*\n─ KERNEL"))
        self.quit(terminal)
