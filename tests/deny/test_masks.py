"""Denials by mount masks and socket hooks, on this machine's kernel."""

import pwd
import re
import subprocess

from deny.drill import perform
from deny.verdicts import Verdicts
from harness import PROGRAM
from harness.capture import CaptureTest, require_root
from harness.terminal import ScreenTest

NO_LSM = {"SYSALIBI_NO_LSM": "1"}


class Masks(CaptureTest, ScreenTest, Verdicts):
    def setUp(self):
        require_root()
        super().setUp()
        self.environment.update(NO_LSM)

    def drill(self, *words, **variables):
        return perform(PROGRAM, *words, **NO_LSM, **variables)

    def test_every_rule_holds_in_each_sandbox(self):
        for sandbox in "none", "bwrap", "runc":
            with self.subTest(sandbox):
                network = ["--network"] if sandbox != "none" else []
                run = self.drill("matrix", "--sandbox", sandbox, *network)
                self.assert_enforced(run, "mount masks")

    def test_every_rule_holds_under_sudo(self):
        user = pwd.getpwnam("nobody")
        run = self.drill("matrix", SUDO_UID=str(user.pw_uid), SUDO_GID=str(user.pw_gid))
        self.assert_enforced(run, "mount masks")

    def test_under_sudo_with_a_mount_beside_the_denied_path(self):
        user = pwd.getpwnam("nobody")
        self.write("above/key", "planted")
        (self.folder / "above/mounted").mkdir()
        subprocess.run(["chown", "-R", str(user.pw_uid), self.folder], check=True)
        done = subprocess.run(
            ["unshare", "--mount", "sh", "-ec", 'mount -t tmpfs none above/mounted; exec "$@"',
             "sh", PROGRAM, "record", "--deny-read", "above/key", "--",
             "sh", "-c", "cat above/key || mv above aside || echo held"],
            env={**self.environment, "SUDO_UID": str(user.pw_uid), "SUDO_GID": str(user.pw_gid)},
            cwd=self.folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        self.assertEqual((done.returncode, done.stdout), (0, "held\n"), done.stderr)

    def test_report_only_stops_nothing(self):
        self.assert_only_reported(self.drill("matrix", "--report-only"))

    def test_an_earlier_hard_link_is_refused(self):
        run = self.drill("old_links")
        self.assertEqual((run["status"], run["stdout"]), (1, ""))
        self.assertRegex(run["stderr"], "cannot be enforced: .*/vault/key has a hard link")

    def test_hard_links_that_are_all_denied_are_not(self):
        (self.folder / "second").hardlink_to(self.write("first", "planted"))
        self.sysalibi("record", "--deny-read", "first", "--deny-read", "second", "--",
                      "sh", "-c", "! cat first && ! cat second")

    def test_leaving_the_cgroup_keeps_the_masks_and_is_remarked_on(self):
        run = self.drill("leaving")
        self.assertEqual(run["stdout"], "left\nno\n")
        self.assert_remark(run, "shed", "left the cgroup")

    def test_denials_outlast_a_killed_recorder_and_helper(self):
        self.assertEqual(self.drill("survival", True), "tried\n")

    def test_denials_outlast_the_command(self):
        self.assertEqual(self.drill("survival", False), "tried\n")

    def test_root_cannot_take_a_mask_off_or_look_past_it(self):
        key = self.write("key", "planted")
        script = f"umount key; cat key; cat /proc/$PPID/root{key}; echo over"
        done = self.sysalibi("record", "--deny-read", key, "--", "sh", "-c", script)
        self.assertEqual(done.stdout, "over\n")
        self.assertEqual(key.read_text(), "planted")

    def test_all_but_the_workspace(self):
        self.write("work/a", "")
        script = "echo >a && echo >/dev/null && ! touch ../b"
        self.sysalibi("record", "--name", "run", "--workspace", "work", "--deny-write", "/",
                      "--allow-write", "work", "--", "sh", "-c", script)
        self.assertEqual({e["path"] for e in self.events("run") if "policy" in e},
                         {f"{self.folder}/b"})

    def test_a_denial_shows_in_its_step(self):
        self.write("key", "planted")
        self.write("tool", "#!/bin/sh\n").chmod(0o755)
        self.sysalibi("record", "--name", "run", "--deny-read", "key", "--deny-exec", "tool", "--",
                      "sh", "-c", "cat key; sh -c ./tool; :")
        self.assertEqual([e.get("step") for e in self.events("run") if "policy" in e], [1, 2])
        self.assertIn("key (denied by policy)", self.sysalibi("events", "run").stdout)
        self.assertIn("against the policy: denied read", self.sysalibi("show", "run").stdout)
        terminal = self.screen(size=(160, 40))
        terminal.wait_for("run")
        terminal.press("Enter")
        terminal.wait_for(re.compile(r"! .*read +\./key \(denied by policy\)"))
        self.quit(terminal)

    def test_doctor_tries_each_mechanism(self):
        standings = {check["name"]: check["status"] for check in self.json("doctor")["denials"]}
        self.assertEqual(standings, {"deny by lsm": "absent", "deny by masks": "works",
                                     "deny sockets": "works"})
