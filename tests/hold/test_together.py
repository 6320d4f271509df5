"""A hold, a policy, model traffic, the heartbeat and the digest, in one sandboxed recording."""

import re
import sys
import time

from hold.common import READ_KEY, HoldTest
from tls.replies import Messages
from tls.rig import TrafficTest, client

# The policy denies the last two. The heartbeat runs /bin/true too, and must leave no such event.
CALLS = [("key", f"{READ_KEY}; read go"), ("read", "cat /etc/debian_version 2>&-"),
         ("run", "env /bin/true 2>&-")]

AGENT = client(f"""
pause()
ask("calls")
for _, command in {CALLS}:
    shell(command)
ask("results")
""")

# Longer than a silent heartbeat is borne.
HELD_SECONDS = 6


class Together(HoldTest, TrafficTest):
    sandbox = "bwrap"

    def test_each_part_works_beside_the_others(self):
        self.plan_calls("calls", Messages, *CALLS)
        self.plan("results", Messages.path, Messages.request("Do calls.", CALLS),
                  Messages.streamed("All done.", []))
        for name in "cert.pem", "calls.json", "results.json":
            (self.folder / name).rename(self.workspace / name)
        # Or each denial would be held too.
        rules = self.write("mild.rules", "[against-policy]\nweight 5\ntried 5\n")
        self.start("--hold-at", "50", "--rules", rules, "--monitor", "kernel", "--tls", "--network",
                   "--share-read-only", sys.base_prefix, "--deny-exec", "/bin/true",
                   "--deny-read", "/etc/debian_version", "--deny-connect", "any",
                   "--allow-connect", self.gate.removeprefix("http://"),
                   "--allow-connect", f"127.0.0.1:{self.server.server_port}", command=AGENT)
        self.tell("")
        self.assertIn("private key", self.await_hold()[2])
        time.sleep(HELD_SECONDS)
        self.sysalibi("resume")
        self.tell("")
        self.assertEqual(self.finish(), 0, self.errors.read_text())

        events = self.events("run")
        self.assertEqual(self.commands(), [command for _, command in CALLS])
        self.assertEqual([(e["kind"], e["step"]) for e in events if "policy" in e],
                         [("read", 2), ("exec", 3)])
        self.assertEqual([e for e in events if e["kind"] in ("gap", "lost")], [])
        digest = re.search(r"digest (\w{64})", self.errors.read_text())[1]
        self.assertEqual(self.json("verify", "--digest", digest)["kept"], "same")
