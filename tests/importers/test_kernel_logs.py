"""Kernel logs, alone and as a transcript's evidence."""

import csv
import json
from unittest import mock

from harness import SHARED_DATA, ProgramTest, needs_shared_data
from integrity.forger import editing, rechain, reseal

FORMATS = {"strace", "auditd", "tetragon", "tracee", "falco"}
NOON = 1767268800  # 2026-01-01T12:00:00Z


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


class AloneTest(ProgramTest):
    def read(self, content):
        """Returns the events, and keeps what was said of damage and coverage."""
        self.said = self.sysalibi("import", self.write("log", content)).stderr
        self.said += self.sysalibi("events", "log").stderr
        return self.events("log")

    def assert_events(self, content, members, expected):
        self.assertEqual([tuple(e.get(m) for m in members.split()) for e in self.read(content)],
                         expected)

    def test_a_nul_in_the_line_where_a_fork_returns(self):
        events = self.read('7 vfork( <unfinished ...>\n8 execve("/x", ["x"], 0x1) = 0\n'
                           '7 <... vfork resumed>\0) = 8\n')
        self.assertIn("exec", [event["kind"] for event in events])

    @needs_shared_data
    def test_real_logs_have_the_expected_execs(self):
        with open(SHARED_DATA / "EXPECTED-logs.tsv") as table:
            rows = [r for r in csv.DictReader(table, delimiter="\t") if r["format"] in FORMATS]
        self.assertEqual({row["format"] for row in rows}, FORMATS)
        for number, row in enumerate(rows):
            with self.subTest(row["file"]):
                self.environment["SYSALIBI_CASE"] = str(self.folder / f"{number}.case")
                self.sysalibi("import", SHARED_DATA / row["file"])
                events = self.events(row["file"].split("/")[1])
                execs = [e for e in events if e["kind"] == "exec" and "error" not in e]
                self.assertEqual(len(execs), int(row["exec_events"]))

    def test_strace_on_stderr_with_a_child_before_its_fork_returns(self):
        self.assert_events(
            'execve("/bin/sh", ["sh"], ["KEY=hidden"]) = 0\nset_tid_address(0x1) = 7\n'
            'chdir("/w") = 0\nvfork(strace: Process 8 attached\n <unfinished ...>\n'
            '[pid 8] execve("./x", ["x", "cut"...], 0x1 /* 1 var */) = 0\n'
            "[pid 7] <... vfork resumed>) = 8\n[pid 8] +++ killed by SIGKILL +++\n"
            'unlinkat(3</a, b)>, "c\\303\\251", 0) = -1 ENOENT (No such file or directory)\n'
            '<... openat resumed>) = 3\nrename("a", "b',
            "pid kind path",
            [(7, "exec", "/bin/sh"), (8, "fork", None), (8, "exec", "/w/x"), (8, "exit", None),
             (7, "delete", "/a, b)/cé"), (None, "lost", None)])
        self.assertIn("log:11: 1 malformed", self.said)
        self.assertIn("log:10: ", self.said)
        self.assertIn("filtered", self.said)
        self.assertNotIn(b"hidden", self.case.read_bytes())

    def test_an_open_that_may_create_a_key_also_reads_it(self):
        self.read('1 execve("/bin/x", ["x"], 0x1) = 0\n'
                  '1 open("/home/u/.ssh/id_rsa", O_RDONLY|O_CREAT) = 3\n')
        (step,) = self.json("show", "log")["steps"]
        self.assertIn("private-key", [finding["rule"] for finding in step["findings"]])

    def test_a_symlink_s_target_is_absolute(self):
        self.assert_events('symlink("../key", "/a/b/c") = 0\nsymlink("/x/./y", "/d") = 0\n'
                           'symlink("../key", "e") = 0\n',
                           "to", [("/a/key",), ("/x/y",), ("/.../../key",)])

    def test_a_symlink_that_is_stored_with_a_relative_target_does_not_double(self):
        log = 'symlink("../key", "/a/b/c") = 0\n'
        self.read(log)
        with editing(self.case) as database:  # as older versions stored it
            database.execute("UPDATE name SET folder = 0, text = '../key'"
                             " WHERE key = (SELECT target FROM event)")
            rechain(database, 1)
            reseal(database, 1)
        self.assert_events(log, "to", [("../key",)])

    def test_losses_without_a_time_stay_where_they_were_told(self):
        def audit(second):
            return (f"type=SYSCALL msg=audit({NOON + second}.000:{second}): arch=c000003e "
                    "syscall=112 exit=3 ppid=2 pid=3\n")

        def tracee(second):
            return lines({"timestamp": (NOON + second) * 10**9, "processId": 3,
                          "eventName": "setsid"})

        def tracee_loss(count):
            return lines({"level": "warn", "msg": f"Lost {count} events"})

        expected = [(kind, (NOON + second) * 10**9) for kind, second in
                    (("lost", 1), ("setsid", 1), ("setsid", 2), ("lost", 2), ("setsid", 3))]
        for name, act, loss in (("auditd", audit, "audit: audit_lost={}\n".format),
                                ("tracee", tracee, tracee_loss)):
            with self.subTest(name):
                log = self.write(name, loss(1) + act(1) + act(2) + loss(2) + act(3))
                self.sysalibi("import", "--format", name, log)
                self.assertEqual([(e["kind"], e["time_ns"]) for e in self.events(name)], expected)
                self.assertEqual(self.json("show", name)["start_ns"], expected[0][1])

    def test_lines_that_end_with_cr_or_are_blank(self):
        self.assert_events('mkdir("/a", 0777) = 0\r  \rrmdir("/a") = 0\r', "kind",
                           [("mkdir",), ("delete",)])
        self.assertNotIn("malformed", self.said)

    def test_audit_arguments_that_are_split_or_empty(self):
        stamp = "msg=audit(1700000000.001:9):"
        self.assert_events(
            f"node=n type=SYSCALL {stamp} arch=c00000b7 syscall=221 exit=0 ppid=2 pid=3 "
            f'exe="/bin/e"\ntype=EXECVE {stamp} argc=4 a0="e" a2_len=6 a2[0]=6120\n'
            f'type=EXECVE {stamp} a2[1]=62 a3="z"\n',
            "pid path argv", [(3, "/bin/e", ["e", "", "a b", "z"])])

    def test_interpreted_audit(self):
        stamp = "msg=audit(01/02/2026 03:04:05.678:9) :"
        self.assert_events(
            f"----\ntype=PATH {stamp} item=0 name=a b inode=1 nametype=NORMAL\n"
            f"type=CWD {stamp} cwd=/w \ntype=SYSCALL {stamp} arch=x86_64 syscall=openat "
            "success=no exit=EACCES(Permission denied) a0=AT_FDCWD a2=O_WRONLY ppid=2 pid=3\n",
            "kind path error", [("write", "/w/a b", "EACCES")])

    def test_tetragon_with_invalid_utf8(self):
        process = {"pid": 3, "binary": "/bin/sh", "arguments": '-c "echo "a" b"', "cwd": "/@"}
        probe = {"process": process, "function_name": "tcp_connect",
                 "args": [{"sock_arg": {"daddr": "::1", "dport": 80}}]}
        log = lines({"process_exec": {"process": process}}, {"process_kprobe": probe})
        self.assert_events(
            log.encode().replace(b"@", b"\xff"), "kind argv address",
            [("exec", ["/bin/sh", "-c", 'echo "a" b'], None), ("connect", None, "[::1]:80")])

    def test_later_tracee_with_an_unknown_type_and_each_exec_twice(self):
        data = [{"name": "pathname", "str": "/bin/id"},
                {"name": "argv", "str_array": {"value": ["id"]}}, {"name": "x", "novel": {}}]
        event = {"timestamp": {"seconds": NOON, "nanos": 5}, "data": data,
                 "workload": {"process": {"host_pid": {"value": 9}}}}
        self.assert_events(
            lines({"name": "execve", **event}, {"name": "sched_process_exec", **event}),
            "time_ns pid path argv", [(NOON * 10**9 + 5, 9, "/bin/id", ["id"])])

    def test_falco_is_alerts_only(self):
        alert = {"rule": "r", "priority": "Warning", "time": "2026-01-01T12:00:00Z"}
        self.assert_events(
            lines({**alert, "output_fields": {"evt.type": "openat", "fd.name": "/etc/x"}},
                  {**alert, "output_fields": {"n_drops": "4"}}),
            "kind path count", [("read", "/etc/x", 1), ("lost", None, 4)])
        self.assertIn("alerts only", self.said)

    def test_gvisor_with_an_empty_path_and_a_comma(self):
        call = "I0101 12:00:00.1  5 strace.go:1] [   2:   3] a b X openat(AT_FDCWD /w, 0x1 "
        self.assert_events(
            f"{call}, O_RDONLY|0x0, 0o0) = 0 (0x0) errno=2 (no such file) (1µs)\n"
            f"{call}a, b, O_WRONLY, 0o0) = 0x3 (1µs)\n*** Dropped 2 log messages ***\n",
            "pid kind path error",
            [(2, "read", None, "ENOENT"), (2, "write", "/w/a, b", None),
             (None, "lost", None, None)])


class IntoTest(ProgramTest):
    def setUp(self):
        super().setUp()
        records = []
        for number in 1, 2:
            call = {"type": "tool_use", "id": f"t{number}", "name": "Bash",
                    "input": {"command": f"cat f{number}"}}
            result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": ""}
            for second, role, block in (0, "assistant", call), (1, "user", result):
                records.append({
                    "type": role, "sessionId": "s", "uuid": f"{number}{second}", "cwd": "/w",
                    "timestamp": f"2026-01-01T12:00:{number}{second}Z",
                    "message": {"id": f"m{number}", "role": role, "content": [block]}})
        self.transcript = self.write("run.jsonl", lines(*records))

    def start(self, name):
        self.environment["SYSALIBI_CASE"] = str(self.folder / f"{name}.case")
        self.sysalibi("import", self.transcript)
        return self.json("list")[0]["id"]

    def log(self, stamp):
        return self.write("log", "".join(
            f"1 {stamp(10 * n)} fork() = 1{n}\n"
            f'1{n} {stamp(10 * n)} execve("/bin/cat", ["cat", "f{n}"], 0x1) = 0\n'
            f'1{n} {stamp(10 * n)} open("f{n}", O_RDONLY) = 3\n' for n in (1, 2)))

    def test_every_clock_links_and_nothing_doubles(self):
        clocks = {"epoch": lambda s: f"{NOON + s}.5", "zone": lambda s: f"17:45:{s}.5",
                  "skewed": lambda s: f"{NOON + s + 77}.5", "relative": lambda s: "3.333333",
                  "none": lambda s: ""}
        for name, stamp in clocks.items():
            with self.subTest(name):
                target = self.start(name)
                for added in 6, 0:
                    summary = self.json("import", self.log(stamp), "--into", target)
                    self.assertEqual(summary["events"], added)
                self.assertEqual(
                    [(e["path"], e.get("step"), e["link"]) for e in self.events(target)
                     if e["kind"] == "read"],
                    [("/w/f1", 1, "command"), ("/w/f2", 2, "command")])

    def test_events_wait_where_tmpdir_says(self):
        target = self.start("waiting")
        log = self.write("waiting.log", '1 1000000000.5 open("/x", O_RDONLY) = 3\n')
        with mock.patch.dict(self.environment, TMPDIR=str(self.folder / "absent")):
            done = self.sysalibi("import", log, "--into", target, status=1)
        self.assertIn("cannot make a temporary file in", done.stderr)

    def test_a_refused_log_changes_nothing(self):
        target = self.start("refused")
        before = self.json("show", target)
        other = self.write("other", '1 1000000000.5 open("/x", O_RDONLY) = 3\n')
        for path, reason in (other, "another run"), (self.transcript, "takes kernel logs"):
            self.assertIn(reason, self.sysalibi("import", path, "--into", target, status=1).stderr)
        self.assertEqual(self.json("show", target), before)
