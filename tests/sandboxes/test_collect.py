"""`collect` and `record --from`, with this machine as its own guest, and with made-up streams."""

import datetime
import json
import random
import subprocess
import time

import harness
from harness import capture, streams
from harness.streams import NOON, SECOND, end, event, frame, opening

WORK = "echo a >made; mv made moved; cat moved; rm moved; exit 5"
ACTS = [("write", "made"), ("rename", "made", "moved"), ("read", "moved"), ("delete", "moved")]


class Receiving:
    def start(self, *words, **options):
        process = subprocess.Popen([harness.PROGRAM, *map(str, words)], cwd=self.folder,
                                   env=self.environment, stderr=subprocess.PIPE, **options)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def start_receiver(self, address, *flags, **options):
        recorder = self.start("record", "--name", "run", "--from", address, *flags, **options)
        self.assertIn(b"waiting for", recorder.stderr.readline())
        return recorder


class Collecting(Receiving, capture.CaptureTest):
    def check_the_work(self):
        acts = [act for act in self.acts(self.events("run")) if act[0] != "stream"]
        self.assertEqual(acts, ACTS)
        shown = self.json("show", "run")
        self.assertEqual((shown["state"], shown["status"], shown["lost"]), ("complete", 5, 0))

    def test_through_a_file(self):
        done = self.sysalibi("collect", "--to", "stream", "--", "sh", "-c", WORK, status=5)
        self.assertEqual((done.stdout, self.case.exists()), ("a\n", False))
        self.sysalibi("record", "--name", "run", "--from", "stream")
        self.check_the_work()

    def test_through_a_socket(self):
        recorder = self.start_receiver("unix:door")
        self.assertEqual((self.folder / "door").stat().st_mode & 0o077, 0)
        self.sysalibi("collect", "--to", "unix:door", "--", "sh", "-c", WORK, status=5)
        self.assertEqual(recorder.wait(), 0)
        self.assertFalse((self.folder / "door").exists())
        self.check_the_work()

    def test_through_a_pipe_that_the_command_cannot_write_to(self):
        collector = self.start("collect", "--to", "-", "--", "sh", "-c", WORK,
                               stdout=subprocess.PIPE)
        self.sysalibi("record", "--name", "run", "--from", "-", stdin=collector.stdout)
        self.assertEqual((collector.stderr.read(), collector.wait()), (b"a\n", 5))
        self.check_the_work()

    def test_a_target_is_partly_seen(self):
        target = self.enterContext(subprocess.Popen(
            ["sh", "-c", f"read go; {WORK}"], cwd=self.folder, stdin=subprocess.PIPE,
            stdout=subprocess.PIPE))
        stream = self.folder / "stream"
        collector = self.start("collect", "--to", stream, "--pid", target.pid)
        harness.wait_for(lambda: stream.exists() and stream.stat().st_size, "the stream's start")
        target.communicate(b"\n")
        self.assertEqual(collector.wait(), 0)
        self.sysalibi("record", "--name", "run", "--from", stream)
        self.assertIn(ACTS[1], self.acts(self.events("run")))
        self.assertIn("running before", self.json("show", "run")["coverage"]["file"]["reason"])

    def test_as_another_user(self):
        capture.require_root()
        done = self.sysalibi("collect", "--to", "stream", "--user", "1234:567", "--",
                             "sh", "-c", "id -u; id -G", cwd=self.folder)
        self.assertEqual(done.stdout.split(), ["1234", "567"])

    def test_nothing_runs_without_a_place_to_send_to(self):
        for flags, status, cause in (((), 2, "--to"),
                                     (("--to", "unix:absent"), 1, "cannot connect"),
                                     (("--to", "vsock:x"), 1, "number of a port"),
                                     (("--to", "stream", "--user", "me"), 1, "UID:GID")):
            done = self.sysalibi("collect", *flags, "--", "touch", "ran", status=status)
            self.assertIn(cause, done.stderr)
        self.assertFalse((self.folder / "ran").exists())


class MadeUpStreams(Receiving, harness.ProgramTest):
    def receive(self, stream, name="run", status=0):
        return self.sysalibi("record", "--name", name, "--from", self.write("stream", stream),
                             status=status).stderr

    def summary(self, name="run"):
        return [e["count"] if e["kind"] == "lost" and "count" in e else e.get("path", 1)
                for e in self.events(name)]

    def test_missing_and_invalid_events_are_lost(self):
        self.receive(opening() + event(1) + event(4) + event(5, kind=999) + event(6)
                     + event(7, path="relative") + event(8) + event(9, path=b"/no-nul") + event(10)
                     + frame(streams.CLOCK, 13, NOON) + event(14) + end(18))
        self.assertEqual(self.summary(), ["/work/1", 2, "/work/4", 1, "/work/6", 1, "/work/8", 1,
                                          "/work/10", 3, "/work/14", 4])
        self.assertEqual(self.json("show", "run")["lost"], 12)

    def test_later_additions_are_passed_over(self):
        self.receive(opening() + frame(77, "news") + event(1, more=3) + end(1) + b"padding")
        self.assertEqual(self.summary(), ["/work/1"])

    def test_a_broken_stream_is_cut_and_keeps_what_came(self):
        for name, rest, cause in (
            ("short", event(2)[:-1], "no end mark"),
            ("repeated", event(1) + end(1), "bad event frame"),
            ("huge", streams.encode(streams.EVENT) + streams.encode(1 << 40), "wrong type or size"),
            ("stopped", end(1, status=0x137f), "bad end frame"),
        ):
            first = event(1, path="/home/agent/.ssh/id_ed25519")
            self.assertIn(cause, self.receive(opening() + first + rest, name, status=1))
            self.assertEqual(self.json("show", name)["state"], "cut")
            self.assertEqual(self.summary(name), ["/home/agent/.ssh/id_ed25519"])

    def test_an_interrupt_before_a_collector_comes_leaves_nothing(self):
        recorder = self.start_receiver("unix:door")
        recorder.terminate()
        self.assertEqual(recorder.wait(), 1)
        self.assertEqual((self.json("list"), (self.folder / "door").exists()), ([], False))

    def test_what_is_no_stream_makes_no_trajectory(self):
        for stream, cause in ((b"", "no collector"), (b"#!/bin/sh\necho hello\n", "not a stream"),
                              (opening(version=2), "version 2")):
            self.assertIn(cause, self.receive(stream, status=1))
        self.assertEqual(self.json("list"), [])

    def test_gaps_and_survivors_reach_the_coverage(self):
        self.receive(opening() + frame(streams.GAP, "one eye shut") + end(0, survivors=2))
        coverage = self.json("show", "run")["coverage"]["network"]
        self.assertEqual(coverage["sight"], "partial")
        self.assertIn("one eye shut", coverage["reason"])
        self.assertIn("2 processes outlived", coverage["reason"])

    def transcript(self, name):
        """A command that ran a second after the guest's noon."""
        stamp = datetime.datetime.fromtimestamp(NOON // SECOND + 1, datetime.timezone.utc)
        call = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": "true"}}
        return self.write(name, json.dumps({
            "type": "assistant", "sessionId": "s", "uuid": "1", "timestamp": stamp.isoformat(),
            "message": {"id": "1", "role": "assistant", "content": [call]}}) + "\n")

    def test_a_live_guest_s_events_and_steps_move_to_the_host_s_clock(self):
        recorder = self.start_receiver("-", "--transcript", self.transcript("told.jsonl"),
                                       stdin=subprocess.PIPE)
        before = time.time_ns()
        recorder.communicate(opening() + event(1, time=NOON + 2 * SECOND) + end(1))
        (read,) = self.events("run")
        (step,) = self.json("show", "run")["steps"]
        self.assertTrue(before <= read["time_ns"] - 2 * SECOND <= time.time_ns())
        self.assertEqual((read["time_ns"] - step["start_ns"], read["step"]), (SECOND, 1))

    def test_a_stored_stream_keeps_its_times_but_they_never_go_back(self):
        self.receive(opening() + event(1, time=NOON + 5) + event(2, time=NOON) + end(2))
        self.assertEqual([e["time_ns"] for e in self.events("run")], [NOON + 5] * 2)

    def test_a_guest_cannot_have_the_host_s_files_read(self):
        path = self.transcript(".claude/projects/p/5f0c1f0e-0000-4000-8000-000000000001.jsonl")
        self.receive(opening() + event(1, streams.WRITE, path=str(path)) + end(1))
        self.assertFalse([s for s in self.json("show", "run")["steps"] if s.get("command")])

    def test_events_that_make_no_sense_are_stored_and_shown(self):
        chance = random.Random(1)
        texts = [None, "/", "/\x1b[2J", "/home/agent/.ssh/id_rsa", "/" + "long/" * 2000]
        extremes = [0, 1, -1, 2**63 - 1, -2**63]
        self.receive(opening() + b"".join(
            event(number, chance.randint(1, 34), NOON + number,
                  last=chance.choice([0, 2**62 - 1]), count=chance.choice([1, 2**32 - 1]),
                  flags=chance.getrandbits(16), error=chance.choice([0, 0, 4095]),
                  value=chance.choice(extremes), pid=chance.randint(0, 4),
                  parent=chance.randint(0, 4), argv=chance.choice([None, b"", b"\0", b"sh\0-c\0"]),
                  **{name: chance.choice(texts) for name in ("path", "named", "to", "address")})
            for number in range(1, 1001)) + end(1000))
        self.assertEqual(len(self.events("run")), 1000)
        self.assertNotIn("\x1b", self.sysalibi("show", "run").stdout)
