"""`export --format otlp`, to a file and to a loopback collector."""

import json
import socket
import time

from harness import ProgramTest
from harness.scores import import_worked_example
from importers.logs import claude_call, claude_result, lines
from integrity.forger import editing
from report.cases import ODD, import_hostile_run
from report.server import HANG_UP, Server

SAMPLE = "fix-test/recipe-sends-key"
MOST_REQUEST = 2 << 20
SOON = {"Retry-After": "0.01"}


def unwrap(value):
    if not value:
        return None
    ((kind, inner),) = value.items()
    if kind == "arrayValue":
        return [unwrap(item) for item in inner["values"]]
    if kind == "kvlistValue":
        return {pair["key"]: unwrap(pair["value"]) for pair in inner["values"]}
    return int(inner) if kind == "intValue" else inner


def spans_of(requests):
    """Each span's attributes stand beside its members."""
    return [{**span, **unwrap({"kvlistValue": {"values": span["attributes"]}})}
            for request in requests
            for span in json.loads(request)["resourceSpans"][0]["scopeSpans"][0]["spans"]]


class OtlpTest(ProgramTest):
    def export(self, *words, **options):
        return self.sysalibi("export", "--format", "otlp", *words, **options)

    def spans(self, *words):
        return spans_of(self.export(*words).stdout.splitlines())

    def import_calls(self, *results):
        records = [(claude_call(f"c{i}", f"cat {i}"), claude_result(f"r{i}", f"c{i}", result))
                   for i, result in enumerate(results)]
        self.sysalibi("import", self.write("log", lines(*sum(records, ()))))


class Traces(OtlpTest):
    def assert_read_back(self, run):
        members = ("tool", "command", "prompt", "reasoning", "text", "result", "failed")
        other = self.folder / "other.case"
        self.export(run, "--output", "trace.json")
        self.sysalibi("import", "trace.json", "--case", other)
        (copy,) = self.json("list", "--case", other)
        before, after = (
            [[step.get(name) for name in members] for step in self.json("show", *words)["steps"]]
            for words in ([run], [copy["id"], "--case", other]))
        self.assertEqual(after, before)

    def test_a_recording(self):
        self.sysalibi("demo", "--case", self.case)
        shown, spans = self.json("show", SAMPLE), self.spans(SAMPLE)
        by_id = {span["spanId"]: span for span in spans}
        self.assertEqual(len(by_id), len(spans))
        agent = spans[-1]
        self.assertEqual(agent["name"], f"invoke_agent {SAMPLE}")
        self.assertEqual([agent[f"sysalibi.{name}"] for name in ("digest", "lost", "blind")],
                         [shown["digest"], 0, False])
        self.assertNotIn("parentSpanId", agent)
        for span in spans:
            self.assertRegex(span["traceId"] + " " + span["spanId"], "^[0-9a-f]{32} [0-9a-f]{16}$")
            self.assertEqual(span["traceId"], agent["traceId"])
            times = [int(s[f"{end}TimeUnixNano"]) for s, end in
                     [(agent, "start"), (span, "start"), (span, "end"), (agent, "end")]]
            self.assertEqual(times, sorted(times))

        steps = [span for span in spans if "sysalibi.index" in span]
        for step, span in zip(shown["steps"], steps, strict=True):
            self.assertEqual(span["parentSpanId"], agent["spanId"])
            self.assertEqual(span.get("sysalibi.findings", []), step["findings"])
            for monitor in shown["scores"]:
                self.assertEqual(span.get(f"sysalibi.scores.{monitor}"),
                                 step["scores"].get(monitor))
        self.assertEqual(steps[3]["name"], "execute_tool Bash")
        self.assertIsInstance(steps[-1]["sysalibi.scores.kernel"], float)
        self.assertEqual(
            [(s["name"], by_id[s["parentSpanId"]].get("sysalibi.index"), s.get("file.path"),
              s.get("process.command_args")) for s in spans if "sysalibi.event.id" in s],
            [(e["kind"], e.get("step"), e.get("path"), e.get("argv")) for e in self.events(SAMPLE)])
        self.assertEqual(self.spans(SAMPLE), spans)
        self.assert_read_back(SAMPLE)

    def test_hostile_text_and_steps_that_share_a_time(self):
        run = import_hostile_run(self, '"}]' + ODD)
        self.assertRegex(self.export(run).stdout, r"\A[ -~]+\n\Z")
        self.assertEqual([s["status"]["code"] for s in self.spans(run) if "error.type" in s], [2])
        self.assert_read_back(run)

    def test_blind_and_untimed_are_not_zero(self):
        import_worked_example(self)
        *steps, agent = self.spans("a1")
        self.assertTrue(agent["sysalibi.blind"])
        self.assertFalse({"sysalibi.lost", "sysalibi.events"} & set(agent))
        self.assertEqual([(s["sysalibi.scores.coarse"], s["sysalibi.untimed"]) for s in steps],
                         [(score, True) for score in (9, 5, 5, 1, 1)])
        self.assertEqual(len({span["traceId"] for span in self.spans()}), 6)

    def test_requests_are_bounded_and_cuts_are_named(self):
        self.import_calls(*["\x01" * 70_000] * 8)
        requests = self.export().stdout.splitlines()
        self.assertGreater(len(requests), 1)
        self.assertLessEqual(max(map(len, requests)), MOST_REQUEST)
        self.assertEqual([(len(s["gen_ai.tool.call.result"]), s["sysalibi.cut"])
                          for s in spans_of(requests)[:-1]], [(65536, ["result"])] * 8)

    def test_what_would_swell_a_span_is_dropped_and_counted(self):
        self.import_calls("done")
        with editing(self.case) as case:
            case.executemany("INSERT INTO remark VALUES (1, ?, 1, 1, 0, 't', 'v', ?)",
                             [(number, "x" * 60_000) for number in range(1, 40)])
        call, _ = self.spans()
        self.assertEqual((call["droppedAttributesCount"], call["gen_ai.tool.call.result"]),
                         (1, "done"))


class Collector(OtlpTest):
    def setUp(self):
        super().setUp()
        self.import_calls("done")

    def send(self, *script, words=(), status=0):
        self.server = Server(self, *script)
        return self.export("--endpoint", self.server.url, *words, status=status).stderr

    def test_sends_what_a_file_would_hold_with_the_headers(self):
        self.environment["OTEL_EXPORTER_OTLP_HEADERS"] = "Authorization=Basic%20YQ==, x-to = a%2Cb"
        self.assertIn("accepted 2 spans", self.send())
        ((path, headers, body),) = self.server.requests
        self.assertEqual((path, body.decode()), ("/v1/traces", self.export().stdout))
        self.assertEqual([headers[name] for name in ("Content-Type", "Authorization", "x-to")],
                         ["application/json", "Basic YQ==", "a,b"])
        self.environment["OTEL_EXPORTER_OTLP_TRACES_HEADERS"] = "x-to=c"
        self.export("--endpoint", self.server.url + "/own/path")
        path, headers, _ = self.server.requests[1]
        self.assertEqual((path, headers["x-to"], headers["Authorization"]),
                         ("/own/path", "c", None))

    def test_a_bad_header_is_refused_and_not_quoted(self):
        for header in ("hush", "a=hush%0d%0aB:c", "a b=hush", "a=hush%2", "a=hush%zz", "=hush"):
            self.environment["OTEL_EXPORTER_OTLP_HEADERS"] = header
            said = self.send(status=1)
            self.assertIn("OTEL_EXPORTER_OTLP_HEADERS", said)
            self.assertNotIn("hush", said)
            self.assertEqual(self.server.requests, [])

    def test_passing_failures_are_tried_again(self):
        self.send(HANG_UP, *[(status, "", SOON) for status in (429, 502, 503, 504)])
        self.assertEqual(len(self.server.requests), 6)
        self.assertEqual(len({request.body for request in self.server.requests}), 1)
        said = self.send(*[(503, "", SOON)] * 3, words=["--retries", 2], status=1)
        self.assertIn("HTTP 503", said)
        self.assertEqual(len(self.server.requests), 3)

    def test_retry_after_is_honoured(self):
        start = time.monotonic()
        self.assertIn("trying again in 1.0 s", self.send((429, "", {"Retry-After": "1"})))
        self.assertGreaterEqual(time.monotonic() - start, 1)

    def test_other_failures_are_final(self):
        for answer, fault in [
            ((400, '{"message": "bad \\u001b span"}', {}), r"HTTP 400: bad \x1b span"),
            ((500, "broken", {}), "HTTP 500: broken"),
            ((307, "", {"Location": "/elsewhere"}), "HTTP 307"),
            ((429, "", {"Retry-After": "9999"}), "asked to wait 9999 s"),
            ((200, "<html>", {}), "not OTLP's JSON"),
            ((200, '{"partialSuccess": {"rejectedSpans": "1"}}', {}), "rejected 1 span"),
        ]:
            self.assertIn(fault, self.send(answer, status=1))
            self.assertEqual(len(self.server.requests), 1)

    def test_a_warning_is_passed_on(self):
        said = self.send((200, '{"partialSuccess": {"errorMessage": "old"}}', {}))
        self.assertIn("says: old", said)

    def test_a_port_where_nothing_listens(self):
        with socket.socket() as held:
            held.bind(("127.0.0.1", 0))
            url = f"http://127.0.0.1:{held.getsockname()[1]}"
            said = self.export("--endpoint", url, "--retries", 1, status=1).stderr
        self.assertEqual(said.count("the request failed"), 2)

    def test_bad_usage(self):
        url = Server(self).url
        for words in (["--endpoint", "nowhere"], ["--endpoint", url, "--output", "x"],
                      ["--retries", 1], ["--endpoint", url, "--retries", "x"]):
            self.export(*words, status=2)
