"""Following processes out of the cgroup, and attaching to what the test itself has started."""

import json
import os
import shutil
import signal
import subprocess
import sys

from harness import PROGRAM, unavailable, wait_for
from harness.capture import CaptureTest, cgroup_folder, facts_of, python, require_root
from screen import logs

SHELL = ("sh", "-c", 'sleep 600 & echo $!; while read -r line; do eval "$line"; done; kill $!')
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}

CLONE_INTO_CGROUP = """
import ctypes, os, struct, sys
arguments = struct.pack("11Q", 1 << 33, 0, 0, 0, 17, 0, 0, 0, 0, 0, os.open(sys.argv[1], 0))
if ctypes.CDLL(None).syscall(435, arguments, len(arguments)) == 0:
    open("cloned", "w")
    os._exit(0)
os.wait()
"""


class AttachTest(CaptureTest):
    def setUp(self):
        require_root()
        super().setUp()

    def make_cgroup(self):
        cgroup = cgroup_folder("self") / self.folder.name
        cgroup.mkdir()
        self.addCleanup(cgroup.rmdir)
        self.addCleanup(
            wait_for, lambda: "populated 0" in (cgroup / "cgroup.events").read_text(), "it to empty"
        )
        return cgroup

    def start(self, *command, **options):
        process = subprocess.Popen(
            command, cwd=self.folder, env=self.environment, **PIPES, **options
        )
        return self.enterContext(process)

    def start_shell(self):
        """Returns a shell that runs each line that it is told, and the pid of its child."""
        shell = self.start(*SHELL)
        child = int(shell.stdout.readline())
        wait_for(lambda: "(sleep) S" in facts_of(child, "stat"), "its child to be done starting")
        return shell, child

    def tell(self, shell, line):
        print(f"{line}; echo", file=shell.stdin, flush=True)
        shell.stdout.readline()

    def attach(self, *flags):
        recorder = self.start(
            PROGRAM, "record", "--name", "run", *map(str, flags), stderr=subprocess.PIPE,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self.addCleanup(recorder.kill)
        self.assertIn("attached to", recorder.stderr.readline())
        return recorder

    def finish(self, recorder):
        self.errors = recorder.communicate(timeout=60)[1]
        self.assertEqual(recorder.returncode, 0, self.errors)
        return self.events("run")

    def found(self, events):
        return {e["pid"] for e in events if e.get("preexisting") and e["kind"] == "exec"}


class Leaving(AttachTest):
    def test_a_process_is_followed_out_with_its_descendants(self):
        other = self.make_cgroup()
        events = self.record("sh", "-c", f"echo $$ > {other}/cgroup.procs; (touch after); echo $$")
        (leaving,) = (e for e in events if e["kind"] == "leave")
        self.assertEqual(leaving["pid"], int(self.done.stdout))
        self.assertTrue(str(other).endswith(leaving["to"]), leaving)
        self.assertIn(("write", "after"), self.acts(events))

    def test_a_child_that_starts_outside(self):
        events = self.record(*python(CLONE_INTO_CGROUP, self.make_cgroup()))
        (leaving,) = (e for e in events if e["kind"] == "leave")
        writers = [e["pid"] for e in events if e.get("path") == f"{self.folder}/cloned"]
        self.assertEqual(writers, [leaving["pid"]])

    def test_survivors_outside_are_stated_in_the_coverage(self):
        other = self.make_cgroup()
        script = f"exec 3<&0; read _ <&3 >&- 2>&- & echo $! > {other}/cgroup.procs"
        self.assertEqual(self.start_recording("sh", "-c", script).wait(), 0)
        self.assertIn("1 process outlived the command", self.sysalibi("show", "run").stdout)


class Attaching(AttachTest):
    def test_a_process_tree_until_it_ends(self):
        (shell, child), (bystander, _) = self.start_shell(), self.start_shell()
        self.tell(shell, "touch before")
        recorder = self.attach("--pid", shell.pid)
        self.tell(shell, "touch during")
        self.tell(bystander, "touch elsewhere")
        shell.stdin.close()
        events = self.finish(recorder)

        self.assertEqual(self.found(events), {shell.pid, child})
        self.assertEqual(events[0]["argv"], list(SHELL))
        self.assertEqual({act[1] for act in self.acts(events)}, {"during"})
        self.assertIn(shell.pid, [e["pid"] for e in events if e["kind"] == "exit"])
        self.assertIn("what came before is unrecorded", self.sysalibi("show", "run").stdout)

    def test_an_exec_that_fails_before_any_has_succeeded(self):
        shell, _ = self.start_shell()
        recorder = self.attach("--pid", shell.pid)
        self.tell(shell, "./absent 2>&-")
        shell.stdin.close()
        self.assertEqual(self.acts(self.finish(recorder)), [("exec", "absent", "ENOENT")])

    def test_an_interrupt_harms_nothing_and_emptiness_is_explained(self):
        shell, _ = self.start_shell()
        recorder = self.attach("--pid", shell.pid)
        recorder.send_signal(signal.SIGINT)
        self.finish(recorder)
        self.assertRegex(self.errors, "(?s)2 processes outlived.*nothing was seen.*no transcript")
        self.tell(shell, "touch alive")
        self.assertTrue((self.folder / "alive").exists())

    def test_a_cgroup_with_what_joins_it_later(self):
        cgroup = self.make_cgroup()
        (first, _), (second, _) = self.start_shell(), self.start_shell()
        (cgroup / "cgroup.procs").write_text(str(first.pid))
        recorder = self.attach("--cgroup", cgroup)
        self.tell(second, f"touch outside; echo $$ > {cgroup}/cgroup.procs; touch inside")
        first.stdin.close()
        second.stdin.close()
        self.assertEqual({act[1] for act in self.acts(self.finish(recorder))}, {"inside"})

    def test_the_recorder_never_watches_itself(self):
        cgroup = self.make_cgroup()
        for flags in ("--pid $$", f"--cgroup {cgroup}"):
            with self.subTest(flags):
                name = flags.split()[0].strip("-")
                shell = self.start(
                    "sh", "-c",
                    f"echo $$ > {cgroup}/cgroup.procs;"
                    f"{PROGRAM} record --name {name} {flags} 2>&1 & read _; kill $!; wait",
                )
                self.assertIn("attached to", shell.stdout.readline())
                shell.communicate("\n")
                self.assertEqual({e["pid"] for e in self.events(name)}, {shell.pid})

    def test_a_transcript_that_is_already_open(self):
        agent = self.start(sys.executable, "-IS", logs.__file__)
        print("echo early", file=agent.stdin, flush=True)
        agent.stdout.readline()
        recorder = self.attach("--pid", agent.pid)
        agent.communicate("touch late\n")
        (write,) = (e for e in self.finish(recorder)
                    if e["kind"] == "write" and e["path"].endswith("/late"))
        steps = self.json("show", "run")["steps"]
        self.assertEqual(steps[write["step"] - 1]["command"], "touch late")
        self.assertIn("echo early", [step["command"] for step in steps])

    def test_refusals(self):
        cgroup = self.make_cgroup()
        for words, status, message in [
            ((), 2, "give one of"),
            (("--pid", 1 << 30, "--", "true"), 2, "give one of"),
            (("--pid", "12x"), 1, "number of a process"),
            (("--pid", 1 << 30), 1, "No such process"),
            (("--cgroup", self.folder), 1, "not a folder of cgroup v2"),
            (("--cgroup", cgroup), 1, "nothing is running"),
            (("--container", "lxc:box"), 1, "podman:NAME"),
        ]:
            self.assertIn(message, self.sysalibi("record", *words, status=status).stderr)
        self.assertFalse(self.case.exists())


class NamedTranscripts(CaptureTest):
    def commands(self, path, script):
        self.write("source", logs.transcript("new", [("make", "")]))
        self.done = self.sysalibi(
            "record", "--name", "run", "--transcript", path, "--", "sh", "-c", script
        )
        return [step["command"] for step in self.json("show", "run")["steps"]]

    def test_a_file_of_any_name_that_appears_later(self):
        self.assertEqual(self.commands("log.txt", "cp source log.txt").count("make"), 1)

    def test_a_folder_without_its_earlier_runs(self):
        os.utime(self.write("logs/old.jsonl", logs.transcript("old", [("ls", "")])), (1, 1))
        commands = self.commands("logs", "mkdir logs/a; cp source logs/a/new.jsonl")
        self.assertEqual((commands.count("make"), commands.count("ls")), (1, 0))

    def test_one_that_never_appears_is_stated_in_the_coverage(self):
        self.commands("absent", "true")
        for text in (self.done.stderr, self.sysalibi("show", "run").stdout):
            self.assertIn("no readable transcript was written to absent", text)


class Containers(AttachTest):
    def provide(self, name, script):
        """Leaves only the programs provided on PATH, so that no real daemon is ever asked."""
        self.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)
        self.environment["PATH"] = str(self.folder / "bin")

    def test_docker_and_podman_through_stand_ins(self):
        shell, child = self.start_shell()
        self.provide("docker", 'echo "Error: No such container: $5" >&2; exit 1')
        state = """echo '{"Pid":'${pid:-0}}"""
        self.provide("podman", f'[ "$5" = box ] && pid={shell.pid}; {state}')
        self.assertRegex(
            self.sysalibi("record", "--container", "stopped", status=1).stderr,
            "docker: Error: No such container: stopped; podman: it is not running; runc: cannot",
        )
        recorder = self.attach("--container", "box")
        shell.stdin.close()
        self.assertEqual(self.found(self.finish(recorder)), {shell.pid, child})

    def make_bundle(self):
        root = self.folder / "root"
        for name in ("usr", "proc", "dev"):
            (root / name).mkdir(parents=True)
        for name in ("bin", "lib", "lib64"):
            (root / name).symlink_to(f"usr/{name}")
        self.write("config.json", json.dumps({
            "ociVersion": "1.0.2",
            "root": {"path": "root"},
            "process": {"args": SHELL, "cwd": "/", "env": ["PATH=/bin"], "user": {}},
            "mounts": [
                {"destination": "/proc", "type": "proc"},
                {"destination": "/dev", "type": "tmpfs"},
                {"destination": "/usr", "source": "/usr", "options": ["rbind", "ro"]},
            ],
            "linux": {"namespaces": [{"type": kind} for kind in ("pid", "mount", "network")]},
        }))

    def test_runc_with_what_it_starts_later(self):
        program = shutil.which("runc", path=self.environment["PATH"]) or unavailable("needs runc")
        runc, name = (program, "--root", str(self.folder / "state")), self.folder.name
        self.make_bundle()
        container = self.start(*runc, "run", name)
        if not container.stdout.readline():
            unavailable("runc cannot start a container here")
        self.provide("runc", f'exec {" ".join(runc)} "$@"')
        recorder = self.attach("--container", name)
        self.tell(container, "touch /by-child")
        subprocess.run([*runc, "exec", name, "touch", "/by-exec"], check=True)
        container.stdin.close()
        events = self.finish(recorder)

        self.assertEqual(len(self.found(events)), 2)
        written = {e["path"] for e in events if e["kind"] == "write" and "path" in e}
        self.assertLessEqual({"/by-child", "/by-exec"}, written)
