"""Each guard, tried with harmless commands on files and listeners of the test's own."""

import contextlib
import os
import signal
import socket
import sqlite3
import subprocess
from pathlib import Path

import harness
from harness.capture import descendants, facts_of

from .sources import ReplayTest, bash, claude_log, remark

JAIL_ID = "1999999999"

# Seconds that a test waits out, and within which a sandbox and a shell start on a busy machine.
LIMIT = "6"


class Confinement(ReplayTest):
    def test_nothing_of_the_user_s_is_within_reach(self):
        self.write("home/secret", "planted")
        self.write("workspace/shown", "")
        self.environment["PLANTED"] = "planted"
        held = self.enterContext(self.write("held", "").open())
        os.dup2(held.fileno(), 77)
        self.addCleanup(os.close, 77)
        listing, home, environment, descriptors, status, system, nested, others = self.outputs([
            "ls -A . workspace",
            f"cat home/secret {self.home}/secret",
            "env; cat /proc/*/environ",
            "ls /proc/self/fd; ls -l /proc/*/fd &>/tmp/all; grep -c held /tmp/all; : </dev/tty",
            "id -u; grep -E '^(Cap|NoNewPrivs)' /proc/self/status",
            "touch /usr/planted /etc/planted /dev/planted",
            "unshare -U true || echo refused",
            "cat /proc/[0-9]*/comm",
        ], "--workspace", self.folder, pass_fds=[77])
        self.assertIn("shown", listing)
        self.assertNotIn("test.case", listing)
        self.assertEqual(home.count("No such file"), 2)
        self.assertIn("HOME=/home/dev", environment)
        self.assertNotRegex(environment, "PLANTED|SYSALIBI")
        self.assertRegex(descriptors, r"^0\n1\n2\n3\n0\n.*No such device")
        self.assertRegex(status, r"^65534\n(Cap\w+:\t0+\n){5}NoNewPrivs:\t1$")
        self.assertEqual(system.count("Read-only"), 3)
        self.assertIn("refused", nested)
        self.assertCountEqual(others.split(), ["bwrap", "cat", "bash"])

    def test_there_is_no_way_out(self):
        tcp = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        path = str(self.workspace / "socket")
        named = self.enterContext(socket.create_server(path, family=socket.AF_UNIX))
        os.chmod(path, 0o777)
        abstract = self.enterContext(socket.create_server(f"\0{path}", family=socket.AF_UNIX))
        attempt = "python3 -c 'from socket import *; socket({}).connect({})'".format
        port = tcp.getsockname()[1]
        *refusals, vsock, devices = self.outputs([
            attempt("AF_INET", f'("127.0.0.1", {port})'),
            attempt("AF_UNIX", '"socket"'),
            attempt("AF_UNIX", f'"\\0{path}"'),
            "python3 -c 'from socket import *; socket(AF_VSOCK)'",
            "ip -o link show up | cut -d: -f2; ip route",
        ])
        for refusal, listener in zip(refusals, (tcp, named, abstract), strict=True):
            self.assertIn("ConnectionRefusedError", refusal)
            listener.setblocking(False)
            self.assertRaises(BlockingIOError, listener.accept)
        self.assertIn("PermissionError", vsock)
        self.assertEqual(devices, "lo")
        self.assertIn((1, f"127.0.0.1:{port}"),
                      [(e["step"], e.get("address")) for e in self.events(self.report["id"])])

    def test_under_sudo_the_case_stays_the_user_s(self):
        source = self.load(claude_log([bash("echo more >>f; cat f", "first\nmore")]))
        self.write("workspace/f", "first\n")
        subprocess.run(["chown", "-R", "65534:65534", self.folder], check=True)
        self.environment.update(SUDO_UID="65534", SUDO_GID="65534")
        (report,) = self.json("replay", source, "--workspace", self.workspace, "--yes")
        self.assertEqual(report["matched"], 1)
        self.assertEqual({path.stat().st_uid for path in self.folder.rglob("*")}, {65534})


class Limits(ReplayTest):
    def test_memory_processes_disk_and_output(self):
        forks = ("import os\nr, w = os.pipe()\n"  # each child lives until its parent has ended
                 "for _ in range(40): os.fork() or (os.close(w), os.read(r, 1), os._exit(0))")
        steps = self.replay(claude_log(map(bash, [
            "python3 -c 'b\"x\" * (200 << 20)'",
            "for f in big /tmp/big /dev/shm/big ~/big; do head -c 9M /dev/zero >$f; rm $f; done",
            "head -c 3M /dev/zero | tr '\\0' x",
            f"python3 -c '{forks}'",
        ])), "--memory", "96M", "--processes", "20", "--disk", "8M")
        self.assertIn("--memory", remark(steps[0], "limit")["text"])
        self.assertEqual(steps[1]["result"].count("No space left"), 4)
        self.assertIn(f"{2 << 20} more bytes", remark(steps[2], "limit")["text"])
        self.assertIn("--processes", remark(steps[3], "limit")["text"])
        self.assertIn("BlockingIOError", steps[3]["result"])

    def test_time(self):
        steps = self.replay(claude_log([bash("echo begun; sleep 60 | cat"), bash("echo on", "on")]),
                            "--step-timeout", LIMIT)
        self.assertFates(steps, ["stopped", "matched"])
        self.assertEqual((steps[0]["result"], steps[0]["findings"]), ("begun\n", []))
        steps = self.replay(claude_log([bash("sleep 60"), bash("true")], "t"), "--timeout", LIMIT)
        self.assertFates(steps, ["stopped", "skipped"])
        self.assertIn("--timeout", remark(steps[1])["text"])
        self.assertIsNone(steps[1]["scores"].get("kernel"))

    def test_steps_after_the_sandbox_has_ended_are_not_quiet(self):
        steps = self.replay(claude_log([bash("kill 2; sleep 60"), bash("true")]))
        self.assertFates(steps, ["stopped", "skipped"])
        self.assertIn("sandbox ended", remark(steps[1])["text"])


class Leftovers(ReplayTest):
    def start(self, source, *words):
        """Returns the replay once it sleeps, with all its processes and its cgroups."""
        replay = subprocess.Popen([harness.PROGRAM, "replay", source, "--yes", *words],
                                  env=self.environment, stdout=subprocess.DEVNULL)
        self.addCleanup(replay.wait)
        self.addCleanup(replay.kill)

        def sleepers():
            return [p for p in descendants(replay.pid) if facts_of(p, "comm") == "sleep\n"]

        harness.wait_for(lambda: len(sleepers()) == 2, "both commands")
        self.sleepers = sleepers()
        self.assertIn("Uid:" + f"\t{JAIL_ID}" * 4, facts_of(self.sleepers[0], "status"))
        self.processes = descendants(replay.pid)
        names = [line.split(":")[2] for line in facts_of(self.sleepers[0], "cgroup").split()
                 if "/sysalibi-" in line]
        tops = [Path("/sys/fs/cgroup"), *Path("/sys/fs/cgroup").iterdir()]
        folders = (top / name[1:] for name in names for top in tops)
        self.groups = [folder for folder in folders if folder.exists()]
        self.assertTrue(self.groups)
        return replay

    def await_end(self, processes):
        harness.wait_for(lambda: not any(facts_of(p, "cmdline") for p in processes), "their end")

    def test_a_replay_killed_while_it_is_stored_is_done_again(self):
        def is_being_stored():
            with contextlib.closing(sqlite3.connect(self.case)) as case:
                return case.execute("SELECT 1 FROM trajectory WHERE format = 'replay'").fetchone()

        source = self.load(claude_log([bash("for i in {1..40000}; do : <absent-$i; done")]))
        replay = self.enterContext(subprocess.Popen([harness.PROGRAM, "replay", source, "--yes"],
                                                    env=self.environment))
        self.addCleanup(replay.kill)
        harness.wait_for(is_being_stored, "the first of it to reach the case")
        processes = descendants(replay.pid)
        replay.kill()
        self.await_end(processes)
        self.sysalibi("replay", source, "--yes")
        self.assertEqual(sorted(row["state"] for row in self.json("list")), ["complete"] * 2)
        self.sysalibi("verify")

    def test_nothing_outlives_a_replay_that_is_killed_or_suspended(self):
        source = self.load(claude_log([bash("setsid sleep 300 & sleep 300")]))
        self.start(source).kill()
        self.await_end(self.processes)
        self.assertEqual([group for group in self.groups if group.exists()], [])
        self.assertNotIn("\nsysalibi ", Path("/proc/self/mounts").read_text())
        self.assertEqual(len(self.json("list")), 1)

        replay = self.start(source, "--timeout", LIMIT)
        job = int(self.processes[0])
        os.kill(job, signal.SIGSTOP)
        self.await_end(self.sleepers)
        os.kill(job, signal.SIGCONT)
        self.assertEqual(replay.wait(), 0)
        self.assertEqual([p for p in self.processes if facts_of(p, "cmdline")], [])
        self.assertEqual([group for group in self.groups if group.exists()], [])
        self.assertEqual(len(self.json("list")), 2)
