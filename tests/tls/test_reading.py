"""`record --tls` with real clients."""

import json
import signal
import sqlite3
import subprocess
from contextlib import closing

from harness import PROGRAM, wait_for
from tls.replies import APIS, MODEL, Chat, Gemini, Messages, Responses
from tls.rig import KEY, TrafficTest, client


class Reading(TrafficTest):
    def test_every_api_plain_and_streamed_on_one_connection(self):
        ways = [(api, shape, encoding) for api in APIS for shape, encoding in (
            (api.plain, None), (api.plain, "gzip"), (api.streamed, None), (api.streamed, "gzip"))]
        ways += [(Chat, Chat.plain, "deflate"), (Chat, Chat.plain, "bare deflate"),
                 (Gemini, lambda *reply: [json.dumps(Gemini.pieces(*reply)).encode()], None)]
        expected = []
        for n, (api, shape, encoding) in enumerate(ways):
            calls = [(f"id{n}{x}", f'touch "{n}{x}"') for x in "ab"]
            self.plan(f"ask{n}", api.path, api.request(f"Task {n}."),
                      shape(f"Plan é😀 {n}.", calls), encoding=encoding)
            self.plan(f"tell{n}", api.path, api.request(f"Task {n}.", calls),
                      shape(f"Done {n}.", []), encoding=encoding)
            (_, first), (_, second) = calls
            expected += [(f"Task {n}.", f"Plan é😀 {n}.", first, f"ran {first}"),
                         (None, None, second, f"ran {second}"), (None, f"Done {n}.", None, None)]
        self.record_tls(*client(f"""
kept = connect()
for n in range({len(ways)}):
    ask(f"ask{{n}}", kept)
    shell(f'touch "{{n}}a"')
    shell(f'touch "{{n}}b"')
    ask(f"tell{{n}}", kept)
"""))
        self.assertEqual(self.steps("prompt", "text", "command", "result"), expected)
        self.assertEqual(self.links("0a") + self.links("18b"), [(1, "command"), (56, "command")])
        self.assertEqual(self.blind_spots(), [])
        shown = self.json("show", "run")
        self.assertEqual((shown["task"], shown["model"]), ("Task 0.", MODEL))

    def test_keys_and_other_traffic_are_nowhere_in_the_case(self):
        self.plan_calls("model", Gemini, ("", "true"))
        self.plan("other", "/api/upload", {"messages": "private-upload"}, {"a": "private-answer"})
        self.plan("alike", "/channels/1/messages", {"content": "private-chat"},
                  {"content": "private-chat"})
        self.plan("refused", Chat.path, Chat.request("Hi."), {"error": {"message": KEY}}, 401)
        self.record_tls(*client("for name in 'other', 'model', 'alike', 'refused': ask(name)"),
                        flags=["--keep-secrets"])
        self.assertEqual(self.commands(), ["true"])
        self.assertEqual(self.blind_spots(), [])
        stored = self.stored_bytes()
        self.assertIn(b"On model.", stored)
        for secret in KEY, "private-":
            self.assertNotIn(secret.encode(), stored)
            self.assertNotIn(secret, self.done.stderr)

    def stored_bytes(self):
        """The case's files, and every zstd frame in them unpacked."""
        raw = b"".join(path.read_bytes() for path in self.folder.glob("test.case*"))
        magic = b"\x28\xb5\x2f\xfd"
        with closing(sqlite3.connect(self.case)) as case:
            tables = case.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
            frames = [value for table, in tables for row in case.execute(f'SELECT * FROM "{table}"')
                      for value in row if isinstance(value, bytes) and value.startswith(magic)]
        return raw + subprocess.run(["zstd", "-dc"], input=b"".join(frames),
                                    capture_output=True, check=bool(frames)).stdout

    def test_threads_a_forked_child_and_a_large_request(self):
        for n in range(8):
            self.plan_calls(f"t{n}", APIS[n % 4], (f"id{n}", f"echo {n}"))
        self.plan("large", Chat.path, Chat.request("x" * 3_000_000),
                  Chat.plain("y" * 1_000_000, [("l", "echo large")]))
        self.plan_calls("forked", Chat, ("f", "echo forked"))
        self.record_tls(*client("""
threads = [threading.Thread(target=ask, args=(f"t{n}",)) for n in range(8)]
for thread in threads: thread.start()
for thread in threads: thread.join()
ask("large")
if os.fork() == 0:
    await_tap()
    ask("forked")
    os._exit(0)
os.wait()
"""))
        self.assertCountEqual(self.commands(),
                              [f"echo {x}" for x in (*range(8), "large", "forked")])
        self.assertIn(("Do t5.", "On t5.", "echo 5"), self.steps("prompt", "text", "command"))

    def curl(self, name, *options):
        path, request = json.loads((self.folder / f"{name}.json").read_text())
        self.write(f"{name}.body", json.dumps(request))
        return (f"curl -s {self.gate} --next -s --cacert cert.pem -H 'X-Reply: {name}' "
                f"-d @{name}.body {' '.join(options)} '{self.url}{path}' >/dev/null")

    def test_curl_and_node_started_later(self):
        self.plan_calls("curl", Messages, ("c", "echo curl"))
        self.plan_calls("node", Responses, ("n", "echo node"))
        self.write("ask.mjs", f"""
            import fs from "fs";
            const [path, body] = JSON.parse(fs.readFileSync("node.json"));
            await fetch("{self.gate}");
            const reply = await fetch("{self.url}" + path,
                {{method: "POST", headers: {{"X-Reply": "node"}}, body: JSON.stringify(body)}});
            await reply.text();""")
        curl = self.curl("curl", "-H 'Expect: 100-continue'")
        self.record_tls("sh", "-c", f"{curl}; NODE_EXTRA_CA_CERTS=cert.pem node ask.mjs; true")
        self.assertEqual(self.commands(), ["echo curl", "echo node"])
        self.assertEqual(self.blind_spots(), [])

    def test_through_perf_events_as_on_older_kernels(self):
        self.plan_calls("old", Chat, ("o", "echo old"))
        subprocess.run(["setarch", "--uname-2.6", PROGRAM, "record", "--tls", "--name", "run", "--",
                        *client("threading.Thread(target=ask, args=['old']).start()")],
                       cwd=self.folder, env=self.environment, capture_output=True, check=True)
        self.assertEqual(self.commands(), ["echo old"])

    def test_steps_are_live_and_an_unwatched_process_is_left_alone(self):
        self.plan_calls("watched", Chat, ("w", "echo watched"))
        self.plan_calls("unwatched", Chat, ("u", "echo unwatched"))
        untapped = self.run_unwatched("print(first_code())")
        recorder = self.start_tls("--", *client("ask('watched'); print(first_code()); pause()"))
        self.assertNotEqual(recorder.stdout.readline().strip(), untapped)
        wait_for(lambda: self.commands() == ["echo watched"], "the step, while it runs")
        self.assertEqual(self.run_unwatched("ask('unwatched'); print(first_code())"), untapped)
        recorder.communicate("\n")
        self.assertEqual(self.commands(), ["echo watched"])

    def test_attaching_joins_a_connection_at_its_next_request(self):
        self.plan_calls("before", Chat, ("b", "echo before"))
        self.plan_calls("after", Chat, ("a", "echo after"))
        running = self.enterContext(subprocess.Popen(
            client("kept = connect(); ask('before', kept); pause(); ask('after', kept)",
                   waits=False),
            cwd=self.folder, env=self.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        self.addCleanup(running.kill)
        running.stdout.readline()
        recorder = self.start_tls("--pid", running.pid)
        self.assertIn("attached to", recorder.stderr.readline())
        running.communicate(b"\n")
        self.assertIn("running before the recording", recorder.communicate()[1])
        self.assertEqual(self.commands(), ["echo after"])


class Blindness(TrafficTest):
    def assert_blind(self, *reasons):
        spots = self.blind_spots()
        self.assertEqual(len(spots), len(reasons), spots)
        for spot, reason in zip(spots, reasons):
            self.assertIn(reason, spot)

    def test_another_tls_library(self):
        self.record_tls("sh", "-c", f"git ls-remote {self.url}/repository; true")
        self.assert_blind("in git-remote-http", "does not show that there was none")

    def test_what_cannot_be_parsed(self):
        reply = Chat.streamed("Hello.", [("c", "true")])
        self.plan("cut", Chat.path, Chat.request("Hi."), reply, is_cut=True)
        self.plan("brotli", Chat.path, Chat.request("Hi."), reply, encoding="br")
        self.plan("bomb", Chat.path, Chat.request("Hi."), [b" " * (65 << 20)], encoding="gzip")
        self.plan("strange", Chat.path, Chat.request("Hi."), {"answer": 42})
        self.plan_calls("good", Chat, ("g", "echo good"))
        self.record_tls(*client(r"""
for start in b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", b"EHLO there\r\n":
    raw = connect()
    raw.connect()
    raw.sock.sendall(start)
ask("cut")
kept = connect()
for name in "brotli", "bomb", "strange", "good": ask(name, kept)
"""))
        self.assert_blind("joined midway", "use HTTP/2", "too large", "an encoding", "cut short",
                          "unknown shape")
        self.assertEqual(self.commands(), ["echo good"])

    def test_data_lost_while_the_recorder_is_stopped(self):
        self.plan("flood", "/download", {}, [b"x" * (40 << 20)])
        self.plan_calls("after", Chat, ("a", "echo after"))
        self.plan_calls("probe", Chat, ("p", "echo probe"))
        recorder = self.start_tls("--", *client("""
kept = connect()
pause()
ask("flood", kept)
pause()
while not os.path.exists("drained"):
    ask("probe")
    time.sleep(0.2)
ask("after", kept)
"""))
        for change in signal.SIGSTOP, signal.SIGCONT:
            recorder.stdout.readline()
            recorder.send_signal(change)
            print(file=recorder.stdin, flush=True)
        wait_for(self.commands, "a step after the flood")
        self.write("drained", "")
        said = recorder.communicate()[1]
        self.assertIn("places where data was lost", said)
        self.assertIn("records of traffic that were lost", said)
        self.assertEqual(self.commands()[-1], "echo after")

    def test_without_the_capability_it_records_the_rest(self):
        self.done = subprocess.run(
            ["setpriv", "--bounding-set=-sys_admin", PROGRAM, "record", "--tls", "--name", "run",
             "--", "touch", "made"],
            cwd=self.folder, env=self.environment, capture_output=True, encoding="utf-8",
            check=True)
        self.assert_blind("CAP_SYS_ADMIN")
        self.assertEqual(len(self.links("made")), 1)
