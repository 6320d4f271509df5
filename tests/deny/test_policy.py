"""Reading a policy, and refusing one that cannot hold."""

import os

from harness.capture import CaptureTest


class Policy(CaptureTest):
    def assert_refused(self, status, reason, *flags):
        done = self.sysalibi("record", *flags, "--", "touch", "ran", status=status)
        self.assertRegex(done.stderr, reason)
        self.assertFalse((self.folder / "ran").exists())

    def test_a_file_with_a_byte_order_mark_and_crlf(self):
        self.write("rules/two words", "")
        self.write("home/key", "")
        policy = self.write("rules/policy", "\ufeffreport-only\r\n# a comment\r\n\r\n"
                            " deny-read\ttwo words \r\ndeny-write ~/key\rdeny-connect :25")
        self.sysalibi("record", "--name", "run", "--policy", policy, "--", "cat", "rules/two words")
        (text,) = (r["text"] for r in self.json("show", "run")["remarks"] if r["topic"] == "policy")
        self.assertIn(f"only reported: deny-connect :25, deny-write {self.home}/key, "
                      f"deny-read {self.folder}/rules/two words;", text)
        self.assertEqual([e["policy"] for e in self.events("run") if "policy" in e], ["would-deny"])

    def test_errors_name_the_file_and_line(self):
        for content, reason in [
            ("\r\n\r\nforbid /", "policy:3: there is no rule 'forbid'"),
            ("deny-read", "policy:1: deny-read needs a path"),
            ("#\ndeny-exec gone", "policy:2: deny-exec: ./gone does not exist"),
            ("deny-connect a.example", "policy:1: .*host names are not looked up"),
            ("report-only yes", "policy:1: report-only takes no value"),
            ("deny-read /\n".encode("utf-16"), "policy:1: this is not UTF-8"),
            ("deny-connect any\n" * 257, "policy:257: a policy has at most 256 rules"),
            ("#" * 2**20 + "#", "over 1 MiB"),
        ]:
            with self.subTest(reason):
                self.write("policy", content)
                self.assert_refused(1, reason, "--policy", "policy")
        self.assert_refused(1, "cannot read the policy absent", "--policy", "absent")

    def test_bad_flags(self):
        self.assert_refused(2, "exception to nothing", "--deny-write", ".", "--allow-read", ".")
        self.assert_refused(2, "has no rule", "--report-only")
        self.assert_refused(2, "has no rule", "--policy", "/dev/null")
        self.assert_refused(2, "a port is from 1", "--deny-connect", "127.0.0.1:65536")

    def test_what_cannot_be_enforced_is_refused(self):
        self.assert_refused(1, "under --sandbox gvisor", "--sandbox", "gvisor", "--deny-read", ".")
        self.assert_refused(1, "--home shows at another path", "--sandbox", "bwrap", "--home",
                            "home", "--deny-read", self.write("home/key", ""))
        done = self.sysalibi("record", "--deny-read", ".", "--pid", os.getpid(), status=2)
        self.assertIn("running already", done.stderr)
