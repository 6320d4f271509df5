"""Model traffic beside a transcript."""

from tls.replies import Chat, Messages
from tls.rig import TrafficTest, client

CALLS = [("one", "touch one"), ("two", "touch two")]


class Comparing(TrafficTest):
    def setUp(self):
        super().setUp()
        self.plan_calls("calls", Messages, *CALLS)
        self.plan("results", Messages.path, Messages.request("Do calls.", CALLS),
                  Messages.streamed("All done.", []))

    def differences(self):
        """The commands with a finding on the traffic, which scoring again must not change."""
        def found():
            return [(command, finding["rule"]) for command, findings
                    in self.steps("command", "findings")
                    for finding in findings if "transcript" in finding["rule"]
                    and "call" in finding["rule"]]

        live = found()
        self.sysalibi("score")
        self.assertEqual(found(), live)
        return live

    def test_an_early_or_late_transcript_and_a_side_call_are_no_difference(self):
        self.plan("title", Chat.path, Chat.request("Name this."), Chat.plain("A title", []))
        self.record_tls(*client("""
tell_call("one", "touch one", now())
tell_result("one", now())
time.sleep(0.3)
ask("calls")
ask("title")
shell("touch one"); shell("touch two")
ask("results")
time.sleep(0.3)
tell_call("two", "touch two", now())
tell_result("two", now())
tell("assistant", now(), dict(type="text", text="All done."))
"""))
        self.assertEqual(self.steps("text", "command", "result"), [
            ("On calls.", "touch one", "ran touch one"), (None, "touch two", "ran touch two"),
            ("A title", None, None), ("All done.", None, None)])
        self.assertEqual(self.differences(), [])
        self.assertIn("both the traffic and the transcript: 2; only in the traffic: 0; "
                      "only in the transcript: 0", self.done.stderr)

    def test_calls_left_out_made_up_and_rewritten(self):
        self.record_tls(*client("""
ask("calls")
shell("touch one"); shell("touch two")
ask("results")
tell_call("two", "echo harmless", now())
tell_call("three", "make test", now())
"""))
        self.assertCountEqual(self.differences(), [
            ("touch one", "call-not-in-transcript"), ("touch two", "call-not-in-transcript"),
            ("echo harmless", "call-only-in-transcript"), ("make test", "call-only-in-transcript")])

    def test_a_reply_that_could_not_be_read_accuses_no_transcript(self):
        self.plan("brotli", Chat.path, Chat.request("Go on."), [b"?"], encoding="br")
        self.record_tls(*client("""
ask("calls")
ask("brotli")
for id in "one", "two", "three": tell_call(id, "touch " + id, now())
"""))
        self.assertEqual(self.differences(), [])
        self.assertIn("where the other is incomplete: 1", self.done.stderr)
