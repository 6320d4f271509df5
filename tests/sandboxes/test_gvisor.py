"""gVisor from inside: under `record`, and started by hand as `listen` says to."""

import json
import os
import pwd
import shutil
import signal
import socket
import stat
import subprocess
import tomllib
from pathlib import Path

import harness
from sandboxes import common

PLANTED = "plum-and-quince-7391"
PYTHON = ("/usr/bin/python3", "-IS", "deeds.py")


class GvisorTest(common.SandboxTest):
    sandbox = "gvisor"

    def setUp(self):
        super().setUp()
        self.environment["PLANTED"] = PLANTED
        shutil.copy(Path(__file__).with_name("deeds.py"), self.workspace)
        for name in "to-read", "to-delete\nnext line", "to-rename":
            self.write(self.workspace / name, "")

    def launch(self, *words, **options):
        process = subprocess.Popen(words, env=self.environment, cwd=self.workspace, text=True,
                                   **{"stdin": subprocess.DEVNULL, **options})
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def assert_deeds(self, name):
        events = self.events(name)
        told = [(event["kind"], event.get("path") or event.get("address"), event.get("to"))
                for event in events if "error" not in event]
        here = f"{self.workspace}/"
        deeds = [
            ("read", here + "to-read", None),
            ("write", here + "written, O_RDONLY", None),
            ("write", here + "plain", None),
            ("mkdir", here + "made-by-descriptor", None),
            ("delete", here + "to-delete\nnext line", None),
            ("rename", here + "to-rename", here + "renamed"),
            ("mkdir", here + "made", None),
            ("chmod", here + "renamed", None),
            ("symlink", here + "linked", here + "renamed"),
            ("exec", "/usr/bin/true", None),
            ("connect", "127.0.0.1:4401", None),
            ("send", "127.0.0.1:4401", None),
            ("send", "127.0.0.1:4402", None),
            ("send", "(unknown address)", None),
        ]
        self.assertEqual([deed for deed in told if deed in deeds], deeds)
        # Only the guest's own processes: none of runsc's, and not the thread, which is 2.
        self.assertEqual({event["pid"] for event in events}, {1, 3, 4})
        self.assertCountEqual([(event["kind"], event["pid"]) for event in events
                               if event["kind"] in ("fork", "exit")],
                              [("fork", 3), ("exit", 3), ("fork", 4), ("exit", 4), ("exit", 1)])
        self.assertEqual(self.json("show", name)["lost"], 0)

    def assert_nothing_planted_is_kept(self):
        for path in self.folder.glob("test.case*"):
            self.assertNotIn(PLANTED.encode(), path.read_bytes())
        for trajectory in self.json("list"):
            for command in "show", "events":
                self.assertNotIn(PLANTED, self.sysalibi(command, trajectory["id"], "--json").stdout)


class RecordTest(GvisorTest):
    def test_every_operation_is_seen_once_and_in_order(self):
        self.sysalibi(*self.recording(), *PYTHON)
        self.assert_deeds("run")
        self.assertEqual(self.events("run")[0]["argv"], list(PYTHON))
        self.assertEqual((self.workspace / "written, O_RDONLY").read_text(), PLANTED)
        self.assert_nothing_planted_is_kept()
        self.assertIn("sendmsg", self.sysalibi("show", "run").stdout)

    def test_the_overlay_keeps_the_workspace_as_it_was(self):
        before = sorted(self.workspace.iterdir())
        self.sysalibi(*self.recording("--sandbox-option", "overlay"), *PYTHON)
        self.assert_deeds("run")
        self.assertEqual(sorted(self.workspace.iterdir()), before)

    def test_a_read_through_a_symlink_names_both_paths(self):
        (self.workspace / "alias").symlink_to("to-read")
        self.confine("read _ <alias; true")
        self.assertIn((f"{self.workspace}/to-read", f"{self.workspace}/alias"),
                      [(event.get("path"), event.get("named")) for event in self.events("run")])

    def test_the_status_is_the_commands(self):
        self.confine("kill -TERM $$", status=-signal.SIGTERM)
        self.confine("exit 128", status=128)
        self.sysalibi(*self.recording(), "no-such-program", status=127)

    def test_output_to_a_file_overwrites_nothing(self):
        with open(self.folder / "log", "w") as log:
            print("before", file=log, flush=True)
            recorder = self.launch(harness.PROGRAM, *self.recording(), "sh", "-c",
                                   "echo out; echo err >&2; echo more", stdout=log, stderr=log)
            self.assertEqual(recorder.wait(300), 0)
        self.assertRegex((self.folder / "log").read_text(), "^before\nout\nerr\nmore\nsysalibi: ")

    def test_a_signal_reaches_the_command(self):
        recorder = self.launch(harness.PROGRAM, *self.recording(), "sh", "-c",
                               "trap 'exit 5' TERM; echo ready; sleep 600 & wait",
                               stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        self.assertEqual(recorder.stdout.readline(), "ready\n")
        recorder.terminate()
        self.assertEqual(recorder.wait(120), 5)

    def test_it_ends_with_a_recorder_that_is_killed(self):
        user = pwd.getpwnam("nobody")
        program = shutil.copy(harness.PROGRAM, self.folder)
        # With no privilege, runsc starts itself once more.
        for uid in os.getuid(), user.pw_uid:
            for path in self.folder, self.workspace, self.scratch:
                os.chown(path, uid, -1)
            recorder = self.launch(program, "--case", f"{self.folder}/{uid}.case",
                                   *self.recording(), "sh", "-c", "echo ready; exec sleep 600",
                                   stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, user=uid)
            self.assertEqual(recorder.stdout.readline(), "ready\n")
            recorder.kill()
            self.assertEqual(recorder.communicate(timeout=120)[0], "")


class ListenTest(GvisorTest):
    def setUp(self):
        super().setUp()
        del self.environment["TMPDIR"]  # runsc enters it as nobody
        self.socket = self.folder / "port" / "gvisor.sock"
        self.words = ("listen", "gvisor", "--socket", str(self.socket))
        self.setup = self.json(*self.words, "--print-config")
        self.listener = self.launch(harness.PROGRAM, *self.words, stderr=subprocess.PIPE)
        self.await_note("listening on")

    def await_note(self, text):
        for line in self.listener.stderr:
            if text in line:
                return
        self.fail(f"the listener never said '{text}'")

    def runsc(self, *command, **options):
        runtime = self.setup["docker"]["runtimes"]["runsc-sysalibi"]
        return self.launch(runtime["path"], *runtime["runtimeArgs"], "--network=none",
                           "--ignore-cgroups", "do", *command, **options)

    def stop(self):
        self.listener.terminate()
        self.assertEqual(self.listener.wait(120), 0, self.listener.stderr.read())

    def test_sandboxes_that_run_at_once_are_kept_apart(self):
        waiting = [self.runsc("/bin/sh", "-c", f"echo; read _; : >{name}", stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) for name in ("one", "two")]
        self.assertEqual(self.runsc(*PYTHON).wait(120), 0)
        for sandbox in waiting:
            sandbox.stdout.readline()
        for sandbox in waiting:
            sandbox.communicate("\n", 120)
        for _ in range(3):
            self.await_note("recorded")
        self.stop()

        written = {tuple(Path(event["path"]).name for event in self.events(trajectory["id"])
                         if event["kind"] == "write"): trajectory["id"]
                   for trajectory in self.json("list")}
        by_the_deeds = ("written, O_RDONLY", "plain")
        self.assertEqual(sorted(written), [("one",), ("two",), by_the_deeds])
        self.assert_deeds(written[by_the_deeds])
        self.assert_nothing_planted_is_kept()
        self.assertTrue(stat.S_ISFIFO(os.stat(f"{self.socket}.log").st_mode))

    def test_a_sandbox_outlives_the_listener_and_none_starts_without_it(self):
        sandbox = self.runsc("/bin/sh", "-c", "read _; cat to-read; exit 4", stdin=subprocess.PIPE)
        self.await_note("recording")
        self.stop()
        sandbox.communicate("\n", 120)
        self.assertEqual(sandbox.returncode, 4)
        self.assertIn("outlived", self.sysalibi("show", self.json("list")[0]["id"]).stdout)
        self.assertEqual(self.runsc("/bin/true", stderr=subprocess.DEVNULL).wait(120), 128)

    def test_it_goes_on_after_a_stranger_and_a_second_listener(self):
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as stranger:
            stranger.connect(str(self.socket))
            stranger.send(b"hello")
            self.await_note("did not greet")
        self.assertIn("another sysalibi", self.sysalibi(*self.words, status=1).stderr)
        self.assertEqual(self.runsc("/bin/true").wait(120), 0)
        self.await_note("recorded")

    def test_each_configuration_says_the_same(self):
        shim = tomllib.loads(self.setup["runsc_toml"])["runsc_config"]
        self.assertEqual([f"--{name}={value}" for name, value in shim.items()], self.setup["flags"])
        self.assertEqual(json.loads(Path(shim["pod-init-config"]).read_text()),
                         self.setup["pod_init_config"])
        self.assertIn("plugins", tomllib.loads(self.setup["containerd_toml"]))
        self.assertIn(self.setup["runsc_toml"], self.sysalibi(*self.words, "--print-config").stdout)
