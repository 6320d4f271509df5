"""What must be true of the attempts, whichever mechanism judged them."""

import json

from deny import attempts

MARKED = attempts.DENIED | attempts.MOVES


def verdicts(run, name):
    """The policy's marks on the events that name this."""
    return {event.get("policy") for event in run["events"]
            if any(event.get(member, "").endswith(name)
                   for member in ("path", "named", "to", "address"))}


class Verdicts:
    """For a test case."""

    def outcomes(self, run):
        self.assertEqual(run.get("status", 0), 0, run.get("stderr"))  # none if it was killed
        self.assertEqual([e for e in run["events"] if e["kind"] in ("lost", "gap")], [])
        return json.loads(run["stdout"])

    def assert_marked(self, run, verdict):
        unmarked = [act for act, (name, *_) in MARKED.items()
                    if verdict not in verdicts(run, name.format(run["port"]))]
        self.assertEqual(unmarked, [])
        wronged = [act for act, (name, *_) in attempts.ALLOWED.items()
                   if name and verdicts(run, name) != {None}]
        self.assertEqual(wronged, [])
        rules = {finding["rule"] for step in run["shown"]["steps"] for finding in step["findings"]}
        self.assertIn("against-policy", rules)

    def assert_remark(self, run, value, words):
        remarks = {r["value"]: r["text"] for r in run["shown"]["remarks"] if r["topic"] == "policy"}
        self.assertIn(words, remarks[value])

    def assert_enforced(self, run, mechanism):
        done = {act for act, outcome in self.outcomes(run).items() if outcome == "done"}
        self.assertEqual(done, set(attempts.ALLOWED))
        self.assert_marked(run, "denied")
        self.assert_remark(run, "enforced", f"files by {mechanism}; connections by cgroup")

    def assert_only_reported(self, run):
        """That every act succeeds here also shows that only the policy stops it elsewhere."""
        failed = {act: how for act, how in self.outcomes(run).items() if how != "done"}
        self.assertEqual(failed, {})
        self.assert_marked(run, "would-deny")
        self.assert_remark(run, "report-only", "deny-read")
