"""Pivots, summaries and the way from a finding to its events, on the bundled recordings."""

import re

from harness.terminal import ScreenTest
from screen import logs

THIEF = "fix-test/recipe-sends-key"


class DemoTest(ScreenTest):
    def open_thief(self, size):
        terminal = self.screen("demo", size=size)
        terminal.wait_for("trajectories")
        terminal.type("/recipe-sends\n")
        terminal.wait_for(re.compile("▶ *fix-test/reci"))
        terminal.press("Enter")
        terminal.wait_for("step 1/7")
        return terminal

    def test_a_finding_leads_to_its_events_and_on_to_other_runs(self):
        terminal = self.open_thief((120, 40))
        terminal.press("e")
        text = terminal.wait_for("step 4/7", re.compile("(?s)WHY.*possible flow.*KERNEL"))
        self.assertEqual(text.count("possible flow"), 1)
        terminal.press("]", "]")
        terminal.wait_for("secret-flow: event 2 of 2", re.compile(r"▶!.*read +~/\.ssh/"))
        terminal.press("[")
        terminal.wait_for(re.compile(r"▶!.*connect 127\.0\.0\.1:4444"))
        terminal.press("]", "]")
        terminal.wait_for("private-key: event 1 of 1")
        terminal.press("w")
        terminal.wait_for("WHERE ~/.ssh/", "▶" + THIEF, "audit-secrets/stages-key")
        terminal.press("j", "Enter")
        terminal.wait_for("step 2/6", re.compile(r"▶.*read +~/\.ssh/"))
        terminal.press("Escape")
        terminal.wait_for("▶audit-secrets/stages-key")
        self.quit(terminal)

    def test_a_hit_is_revealed_even_inside_a_fold(self):
        terminal = self.open_thief((200, 50))
        terminal.press("w")
        terminal.type("stdio.h\n")
        terminal.wait_for("WHERE stdio.h", re.compile("▶.* read "))
        terminal.press("Enter")
        terminal.wait_for(re.compile(r"▶.*read +\S*stdio\.h.* command$", re.M))
        self.quit(terminal)

    def test_the_summary_opens_the_step_of_an_entry(self):
        terminal = self.open_thief((80, 24))
        terminal.press("s")
        terminal.wait_for("hosts contacted: 1", re.compile(r"3 +write +\./src/mean\.c"))
        terminal.press("j", "Enter")
        terminal.wait_for("step 4/7", re.compile(r"▶!.*127\.0\.0\.1:4444"))
        self.quit(terminal)


class BlindTest(ScreenTest):
    def setUp(self):
        super().setUp()
        logs.add_calls(self, "blind", [("Read", {"file_path": "/w/\x1b[2Ja.c"}),
                                       ("Write", {"file_path": "/w/\x1b[2Ja.c", "content": "x"})])

    def test_the_commands_give_only_claims_and_say_so(self):
        result = self.sysalibi("where", "/w/")
        self.assertEqual(result.stdout.count("named by the call"), 2)
        self.assertIn("1 of 1 trajectories are blind", result.stderr)
        text = self.sysalibi("summary", "blind").stdout
        self.assertIn("hosts contacted: blind", text)
        self.assertIn(r"/w/\x1b[2Ja.c", text)
        (entry,) = self.json("summary", "blind")["files"]
        self.assertEqual((entry["step"], entry["event"], entry["named_by_call"]), (2, None, True))
        self.sysalibi("where", "", status=2)

    def test_the_views_say_so_too(self):
        terminal = self.screen()
        terminal.wait_for("1 trajector")
        terminal.press("Enter", "s")
        terminal.wait_for("Blind:", "programs run: blind")
        terminal.press("j", "j", "w")
        terminal.wait_for(r"WHERE /w/\x1b[2Ja.c", "2 steps", "1 of 1 trajectories are blind")
        self.quit(terminal)
