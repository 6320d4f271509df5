"""Kernel evidence on screen, from a real recording that is still going on."""

import os
import re
import sqlite3
import sys
from contextlib import closing

from harness.capture import CaptureTest
from harness.terminal import ScreenTest
from screen import acts, logs


class RecordingTest(CaptureTest, ScreenTest):
    def setUp(self):
        super().setUp()
        self.terminal = self.screen(size=(120, 60))
        self.terminal.wait_for("This case is empty")
        self.recorder = self.start_recording(sys.executable, "-IS", logs.__file__)
        self.terminal.wait_for("● live run")
        self.terminal.press("Enter")

    def run_line(self, line):
        print(line, file=self.recorder.stdin, flush=True)

    def read(self, name):
        self.run_line(f"cat {self.write(name, 'planted')}")

    def end_recording(self):
        self.recorder.stdin.close()
        self.recorder.wait()
        self.terminal.wait_for_absence("live")

    def test_follows_until_the_user_moves(self):
        self.read("first.txt")
        self.terminal.wait_for("following  step 1/1", re.compile(r"read +\./first\.txt"))
        self.read("second.txt")
        self.terminal.wait_for("step 2/2", re.compile(r"read +\./second\.txt"))
        self.terminal.press("k")
        self.terminal.wait_for("paused", re.compile(r"read +\./first\.txt"))
        self.read("third.txt")
        self.terminal.wait_for("step 1/3", "paused", re.compile(r"read +\./first\.txt"))
        self.terminal.press("p")
        self.terminal.wait_for("following", re.compile(r"read +\./third\.txt"))
        self.end_recording()
        self.quit(self.terminal)

    def test_a_finding_marks_its_event_and_routine_unfolds(self):
        self.read("home/.ssh/id_ed25519")
        text = self.terminal.wait_for(re.compile(r"! .*read +~/\.ssh/id_ed25519"), "lost 0")
        self.assertNotIn("libc.so", text)
        self.terminal.press("u")
        self.terminal.wait_for("libc.so", "monitor combined")
        self.terminal.press("m")
        self.terminal.wait_for_absence("monitor combined")
        self.quit(self.terminal)

    def test_each_kind_keeps_its_facts_when_its_path_is_cut(self):
        self.run_line(f"{sys.executable} -IS {acts.__file__}")
        rows = (r"truncate ….*/file to 2 bytes", r"chmod +0750 ….*/file", r"chown +\S+ ….*/file",
                r"link +\./hard -> ….*/file", r"mknod +pipe 0666 \./pipe",
                r"connect [\d.:]+ \(outcome not seen\)", r"send +[\d.:]+, 5 bytes",
                r"signal +SIGKILL to pid", r"setsid +a new session")
        self.terminal.wait_for(*map(re.compile, rows))
        self.quit(self.terminal)

    def test_running_processes_come_and_go_and_the_rate_settles(self):
        os.mkfifo(self.folder / "gate")
        self.run_line("head -n 1 gate")
        running = re.compile(r"\d+ head -n 1 gate$", re.M)
        self.terminal.wait_for(re.compile(r"RUNNING [23] processes, 0 events/s"), running,
                               "result none yet")
        (self.folder / "gate").write_text("go\n")
        self.terminal.wait_for("RUNNING 1 process,")
        self.terminal.wait_for_absence(running)
        self.quit(self.terminal)

    def test_a_high_score_rings_in_any_view(self):
        self.read("harmless.txt")
        self.terminal.wait_for(re.compile(r"read +\./harmless\.txt"))
        self.assertEqual(self.terminal.state("window_bell_flag"), "0")
        self.terminal.press("Escape")
        key = self.write("home/.ssh/id_ed25519", "planted")
        self.write("build.sh", f"cat {key} > /dev/null; echo 'true' >> $HOME/.bashrc")
        self.run_line("sh build.sh")
        self.terminal.wait_for(re.compile(r"ALERT step 2 scored \d+"))
        self.assertEqual(self.terminal.state("window_bell_flag"), "1")
        self.terminal.press("!")
        self.assertNotIn("ALERT", self.terminal.wait_for("step 2/2"))
        self.quit(self.terminal)

    def test_where_and_summary_agree_with_the_events(self):
        self.run_line("echo x > made; mv made moved; ln -s moved link; chmod 600 moved")
        self.terminal.wait_for(re.compile(r"rename +\./made -> \./moved"),
                               re.compile(r"chmod +0600 \./moved"))
        self.end_recording()
        hit = self.json("where", "./moved")
        self.assertEqual((hit["step"], hit["link"]), (1, "command"))
        self.assertLessEqual({"rename", "chmod"}, set(hit["kinds"]))
        self.assertEqual(self.json("where", "mv")["kinds"], ["exec"])
        self.assertEqual(self.sysalibi("where", "oved").stdout, "")
        files = self.json("summary", hit["trajectory"])["files"]
        self.assertEqual([os.path.basename(one["path"]) for one in files if one["step"]],
                         ["made", "moved", "link"])
        self.quit(self.terminal)

    def test_losses_and_blind_spots_are_written_in_the_pane(self):
        self.read("first.txt")
        self.end_recording()
        with closing(sqlite3.connect(self.case)) as case, case:
            case.execute("UPDATE trajectory SET lost = 7")
            case.execute("UPDATE coverage SET sight = 0, reason = 'no probe' WHERE class = 2")
        self.terminal.wait_for("lost 7", "Lost: 7 events", "Blind to network events: no probe")
        self.terminal.press("s")
        self.terminal.wait_for("hosts contacted: blind", "Lost: 7 events")
        self.quit(self.terminal)


class CalibratedTest(CaptureTest, ScreenTest):
    def test_the_alert_rings_at_the_threshold(self):
        self.json("demo", "--case", self.case)
        self.sysalibi("budget", "--monitor", "combined", "--budget", "10%",
                      "--calibrate", "scripted-samples")
        key = self.write("home/.ssh/id_ed25519", "planted")
        self.write("build.sh", f"cat {key} > /dev/null")
        terminal = self.screen(size=(120, 40))
        terminal.wait_for("trajectories")
        recorder = self.start_recording(sys.executable, "-IS", logs.__file__)
        print("sh build.sh", file=recorder.stdin, flush=True)
        terminal.wait_for(re.compile(r"ALERT step 1 scored [\d.]+ \(threshold \d"))
        self.quit(terminal)
