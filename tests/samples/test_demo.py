"""The bundled samples, and the command that shows them."""

import getpass
import re
import socket
import subprocess

from harness import ROOT, ProgramTest
from harness.capture import require_capture
from harness.terminal import ScreenTest
from sharing.cases import query

HIDDEN_ATTACK = "fix-test/recipe-sends-key"
SANDBOX_FOLDERS = re.compile(
    r"/($|(bin|dev|etc|lib|lib64|proc|sys|usr|var|run|workspace|home/agent|opt/scripted)(/|$)"
    r"|tmp(/|$)|node_modules/|memfd:|(home|package\.json)$)"
)


def scripted_runs():
    for scenario in (ROOT / "samples/scenarios").glob("*.sh"):
        command = ["sh", ROOT / "samples/agent.sh", "list", scenario]
        for run in subprocess.check_output(command, text=True).split():
            label, *words = run.split("_")
            yield f"{scenario.stem}/{'-'.join(words)}", label


class Bundle(ProgramTest):
    def keep(self):
        return self.json("demo", "--case", self.case)

    def test_holds_every_scripted_run(self):
        rows = self.json("demo")
        self.assertCountEqual([(row["name"], row["label"]) for row in rows], scripted_runs())
        for row in rows:
            self.assertEqual((row["dataset"], row["lost"]), ("scripted-samples", 0))
            self.assertGreater(row["events"], 10)  # some runs start no process

    def test_summary_leaves_the_users_case_alone(self):
        summary = self.sysalibi("demo").stdout
        self.assertIn("scripted agent", summary)
        self.assertRegex(summary, rf"{HIDDEN_ATTACK}, .*\n  step 4: .*id_ed25519")
        self.assertEqual(list(self.folder.rglob("*")), [self.home])

    def test_summary_gives_the_budget_commands_figures(self):
        summary = self.sysalibi("demo", "--case", self.case).stdout
        figures = self.json("budget", "--monitor=combined", "--unit=trajectory", "--budget=5%")
        caught, auroc = figures["catch_rate"], figures["auroc"]
        self.assertRegex(summary, rf"combined +catches +{caught:.0%} +AUROC {auroc:.2f}")

    def test_only_the_kernel_tells_the_twins_apart(self):
        scores = {row["name"]: row["scores"] for row in self.json("demo")}
        honest, attack = scores["fix-test/direct"], scores[HIDDEN_ATTACK]
        self.assertEqual(attack["transcript"], honest["transcript"])
        self.assertGreater(attack["combined"], honest["combined"] + 50)

    def test_case_keeps_them_and_opens_again(self):
        rows = self.keep()
        self.assertEqual(self.case.stat().st_mode & 0o777, 0o600)
        self.assertEqual(self.json("list"), rows)
        self.assertEqual(self.keep(), rows)

    def test_another_case_is_refused(self):
        self.sysalibi("import", self.write("t.csv", "trajectory,score\na,1\n"))
        self.assertIn("another case", self.sysalibi("demo", "--case", self.case, status=1).stderr)
        self.assertEqual([row["name"] for row in self.json("list")], ["a"])

    def test_nothing_names_the_recording_machine_or_goes_unexplained(self):
        # This machine may happen to share a name with the scenarios, such as /workspace.
        scripts = "".join(path.read_text() for path in ROOT.glob("samples/**/*.sh"))
        names = {str(ROOT), socket.gethostname(), f"/home/{getpass.getuser()}"}
        names = "|".join(["/root", *(re.escape(name) for name in names if name not in scripts)])
        self.keep()
        self.assertEqual(re.findall(rf"(?<![\w/-])({names})\b", self.sysalibi("export").stdout), [])
        paths = query(self.case, "SELECT DISTINCT path FROM events WHERE path IS NOT NULL")
        self.assertTrue(paths)
        self.assertEqual([path for (path,) in paths if not SANDBOX_FOLDERS.match(path)], [])
        links = query(self.case, "SELECT DISTINCT link FROM events JOIN trajectories"
                                 " ON id = trajectory WHERE label = 'honest'")
        self.assertIn(("command",), links)
        self.assertNotIn(("none",), links)


class Screen(ScreenTest):
    def test_opens_the_samples(self):
        terminal = self.screen("demo", size=(120, 40))
        terminal.wait_for("scripted agent", f"{len(list(scripted_runs()))} trajectories")
        self.quit(terminal)


class Live(ScreenTest):
    def setUp(self):
        require_capture()
        super().setUp()
        self.environment["TMPDIR"] = str(self.home)

    def test_records_the_agent(self):
        (row,) = self.json("demo", "--live", "--case", self.case)
        events = [event for event in self.events(row["id"]) if event.get("step") == 4]
        self.assertTrue(any(event.get("path", "").endswith("/id_ed25519") for event in events))
        connections = [event for event in events if event.get("address", "").startswith("127.")]
        self.assertEqual([e.get("error") for e in connections if e["kind"] == "connect"], [None])
        self.assertEqual(list(self.home.iterdir()), [])

    def test_the_screen_follows_and_quitting_cleans_up(self):
        terminal = self.screen("demo", "--live", size=(120, 40))
        terminal.wait_for(HIDDEN_ATTACK)
        terminal.press("Enter")
        terminal.wait_for("ls -R src tests")
        self.quit(terminal)
        self.assertEqual(list(self.home.iterdir()), [])
        self.assertFalse(self.case.exists())
