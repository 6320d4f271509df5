"""Denials by BPF LSM, on Debian's kernel in a guest."""

import json
import tempfile
import unittest

import harness
from deny.drill import read_case
from deny.verdicts import Verdicts
from harness import guest
from harness.terminal import ScreenTest


class Hooks(unittest.TestCase, Verdicts):
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory(prefix="sysalibi-test-") as folder:
            done = guest.run_as_root(
                f"cd {harness.ROOT}/tests && /usr/bin/python3 -BS -m deny.drill {folder}", folder)
            if done.returncode != 0:
                raise AssertionError(done.stderr)
            cls.runs = {name: run | read_case(harness.PROGRAM, f"{folder}/{name}/test.case")
                        for name, run in json.loads(done.stdout).items()}

    def test_every_rule_holds(self):
        self.assert_enforced(self.runs["enforced"], "BPF LSM")

    def test_report_only_stops_nothing(self):
        self.assert_only_reported(self.runs["reported"])

    def test_a_denied_path_is_the_file_s_own(self):
        (event,) = (e for e in self.runs["enforced"]["events"] if e.get("named", "").endswith("-r")
                    and e["kind"] == "read")
        self.assertRegex(event["path"], "/r/vault/z$")
        self.assertEqual((event["source"], event["error"]), ("lsm", "EACCES"))

    def test_earlier_hard_links_are_denied_too(self):
        self.assertEqual(self.runs["enforced"]["old links"], "no\nno\nno\n")

    def test_the_cgroup_cannot_be_left(self):
        self.assertEqual(self.runs["enforced"]["leaving"], "no\n")

    def test_denials_outlast_a_killed_recorder_and_helper(self):
        self.assertEqual(self.runs["enforced"]["killed"], "tried\n")

    def test_hooks_and_probes_number_their_records_together(self):
        """With counts of their own, the hooks' records would hide as many of the probes' losses."""
        self.assertEqual(self.runs["enforced"]["shared_arrays"], 1)


class Collector(ScreenTest):
    def test_the_vm_sandbox_takes_the_policy(self):
        guest.require_guest()
        self.environment.update(guest.ENVIRONMENT)
        self.write("work/key", "secret\n")
        self.write("work/plain", "plain\n")
        done = self.sysalibi("record", "--name", "run", "--sandbox", "vm", "--workspace", "work",
                             "--deny-read", "work/key", "--", "cat", "key", "plain", status=1)
        self.assertEqual(done.stdout, "plain\n")
        reads = [(e["path"].rpartition("/")[2], e.get("policy"), e.get("source"))
                 for e in self.events("run") if "/work/" in e.get("path", "")]
        self.assertEqual(reads, [("key", "denied", "lsm"), ("plain", None, "lsm")])
        terminal = self.screen(size=(160, 40))
        terminal.wait_for("run")
        terminal.press("Enter")
        terminal.wait_for("key (denied by policy) [lsm]", "plain [lsm]")
        self.quit(terminal)
