"""What only the vm sandbox has. Each test boots a kernel once, but for the mishaps."""

import os
import pwd
import random
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import harness
from harness import capture, guest
from harness.terminal import Terminal
from replay.sources import bash, claude_log
from sandboxes import common

TEN_OPERATIONS = """
    read -r line <to-read; echo new >written; rm to-delete; mv to-rename renamed; mkdir made
    chmod 700 renamed; ln -s renamed linked; ./program
    bash -c ': >/dev/tcp/127.0.0.1/4401; echo x >/dev/udp/127.0.0.1/4402' 2>/dev/null
"""
SEEN = {("read", "to-read"), ("write", "written"), ("delete", "to-delete"), ("rename", "to-rename"),
        ("mkdir", "made"), ("chmod", "renamed"), ("symlink", "linked"), ("exec", "program"),
        ("connect", "127.0.0.1:4401"), ("send", "127.0.0.1:4402")}
BEFORE = {"to-read", "to-delete", "to-rename", "program"}
AFTER = {"to-read", "written", "renamed", "made", "linked", "program"}
BOOT_SECONDS = 900


class VirtualMachine(common.SandboxTest):
    sandbox = "vm"

    def command(self, script, *flags):
        return [harness.PROGRAM, *self.recording(*flags), "sh", "-c", script]


class Shares(VirtualMachine):
    def setUp(self):
        super().setUp()
        for name in BEFORE:
            self.write(self.workspace / name, "old\n")
        shutil.copy("/bin/true", self.workspace / "program")

    def check(self, left_in_the_workspace):
        inside = f"{self.workspace}/"
        seen = {(e["kind"], e.get("address") or e.get("path", "").removeprefix(inside))
                for e in self.events("run")}
        self.assertEqual(SEEN - seen, set())
        shown = self.json("show", "run")
        self.assertEqual((shown["state"], shown["lost"]), ("complete", 0))
        self.assertEqual(set(os.listdir(self.workspace)), left_in_the_workspace)
        self.assertEqual(os.listdir(self.scratch), [])

    def hand_everything_to(self, user):
        """The build folder may be out of another user's reach."""
        kernel = guest.KERNEL.resolve()
        wanted = ("modules.dep", "virtio*.ko", "9p*.ko", "netfs.ko", "fscache.ko", kernel.name)
        for file in (file for pattern in wanted for file in kernel.parents[1].rglob(pattern)):
            self.write(file.relative_to(kernel.parents[1]), file.read_bytes())
        self.environment.update(
            SYSALIBI_GUEST_KERNEL=str(self.folder / "boot" / kernel.name),
            SYSALIBI_GUEST_PROGRAM=shutil.copy(harness.RELEASE, self.folder / "collector"),
        )
        program = shutil.copy(harness.PROGRAM, self.folder)
        for path in (self.folder, *self.folder.rglob("*")):
            os.chown(path, user.pw_uid, user.pw_gid)
        return program

    def test_9p_for_a_user_with_no_privilege_and_the_streams(self):
        capture.require_root()
        nobody = pwd.getpwnam("nobody")
        data = random.Random(1).randbytes(300_000)
        script = TEN_OPERATIONS + "cat; id -u >/dev/stderr; exit 9"
        started = time.time_ns()
        done = subprocess.run(
            self.command(script), executable=self.hand_everything_to(nobody), env=self.environment,
            user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[], cwd=self.folder, input=data,
            capture_output=True, timeout=BOOT_SECONDS)
        self.assertEqual((done.returncode, done.stderr.split()[0]), (9, b"%d" % nobody.pw_uid),
                         done.stderr)
        self.assertTrue(done.stdout == data)
        self.check(AFTER)
        self.assertEqual((self.workspace / "written").stat().st_uid, nobody.pw_uid)
        self.assertTrue(started < self.events("run")[0]["time_ns"] < time.time_ns())

    def test_virtiofs_with_the_network_until_a_signal(self):
        capture.require_root()
        listener = self.enterContext(socket.create_server(("127.0.0.1", 0)))
        script = f"bash -c 'echo hello >/dev/tcp/10.0.2.2/{listener.getsockname()[1]}' && echo sent"
        recorder = self.enterContext(subprocess.Popen(
            self.command(f"{TEN_OPERATIONS}{script} && exec sleep 900", "--network",
                         "--sandbox-option", "share=virtiofs"),
            env=self.environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE))
        self.addCleanup(recorder.kill)
        if recorder.stdout.readline() != b"sent\n":
            self.fail(recorder.stderr.read())
        self.assertEqual(self.enterContext(listener.accept()[0]).recv(9), b"hello\n")
        recorder.terminate()
        self.assertEqual(recorder.wait(), -signal.SIGTERM)
        self.check(AFTER)

    def test_a_block_device_on_a_terminal(self):
        script = TEN_OPERATIONS + "echo ready; read word; echo $word $(stty size); exec sleep 900"
        terminal = Terminal(self.command(script, "--sandbox-option", "share=block"),
                            self.environment, self.folder, (120, 30))
        self.addCleanup(terminal.close)
        harness.wait_for(lambda: "ready" in (text := terminal.capture()) or "cut short" in text,
                         terminal.capture, BOOT_SECONDS)
        terminal.press("h", "i", "Enter")
        terminal.wait_for("thrown away", "hi 30 120")
        terminal.press("C-c")
        self.assertEqual(terminal.wait_for_exit(), 128 + signal.SIGINT)
        terminal.wait_until_restored()
        self.check(BEFORE)


class GuestKernel(VirtualMachine):
    def tour(self, sandbox, *flags):
        """The tour's events, without what differs from run to run."""
        self.sysalibi(*self.recording(*flags, name=sandbox, sandbox=sandbox), "sh", "-c",
                      "exec python3 -IS tour.py </dev/null >/dev/null 2>&1", timeout=BOOT_SECONDS)
        events = self.events(sandbox)
        start = next(i for i, event in enumerate(events) if event["kind"] == "mkdir")
        members = ("kind", "path", "to", "argv", "address", "error", "detail", "mode", "size",
                   "bytes", "script", "deleted", "stream", "status", "signal")
        return [{m: event[m] for m in members if m in event} for event in events[start:]
                if not event.get("path", "").startswith(("/usr/lib", "/etc"))]

    def test_its_probes_see_what_the_host_s_do(self):
        capture.require_root()
        shutil.copy(Path(__file__).with_name("tour.py"), self.workspace)
        inside = self.tour("vm", "--sandbox-option", "root", "--sandbox-option", "share=block")
        self.assertEqual(inside, self.tour("none"))
        self.assertGreaterEqual(len({event["kind"] for event in inside}), 27)

    def test_what_only_the_guest_has_vsock_an_old_io_uring_and_cgroup_v2_limits(self):
        folder = guest.KERNEL.resolve().parents[1]
        self.write(self.workspace / "log", claude_log([
            bash("dd if=/dev/zero of=/dev/null bs=200M count=1"),
            bash("sh -c 'for _ in 1 2 3 4 5 6 7 8 9; do sleep 60 & done'"),
        ]))
        done = guest.run_as_root(f"""set -e
            modprobe -a -d {folder} vsock_loopback overlay
            sysalibi import --case /tmp/case --dataset d log
            replay="sysalibi replay --case /tmp/case --dataset d --yes --memory 64M --processes 8"
            $replay 2>&1 || :
            echo +memory +pids >/sys/fs/cgroup/cgroup.subtree_control
            $replay --step-timeout 600 --json >replay.json
            sysalibi show --case /tmp/case "$(grep -oP '"id": *"\\K\\w+' replay.json)"

            mkfifo /tmp/said
            sysalibi record --case /tmp/case --name inner --from vsock:5000 2>/tmp/said &
            exec 3</tmp/said; read -r waiting <&3
            cd /tmp; sysalibi collect --to vsock:5000 -- {harness.TOOLS}/uring_calls folder >&2 || :
            wait $!
            sysalibi show --case /tmp/case inner
            """, self.workspace, "--share-read-only", folder)
        self.assertEqual(done.returncode, 0, done.stderr)
        for expected in "io_uring", "cgroup.subtree_control", "(--memory)", "(--processes)":
            self.assertIn(expected, done.stdout)


class Mishaps(VirtualMachine):
    def test_the_machine_ends_with_a_recorder_that_is_killed(self):
        def machines():
            return [pid for pid in capture.descendants(recorder.pid)
                    if capture.facts_of(pid, "comm").startswith("qemu")]

        recorder = self.enterContext(subprocess.Popen(
            self.command("sleep 900"), env=self.environment, stdin=subprocess.DEVNULL))
        self.addCleanup(recorder.kill)
        (qemu,) = harness.wait_for(machines, "QEMU")
        recorder.kill()
        harness.wait_for(lambda: capture.process_state(qemu) in (None, "Z"), "QEMU's end")

    def test_what_is_wrong_is_named_and_nothing_runs(self):
        self.write("boot/vmlinuz-1", "no kernel")
        self.write("boot/vmlinuz-2", "no kernel")
        self.write("lib/modules/2/modules.dep", "")
        for option, cause in (
            ("share=nfs", "9p, virtiofs or block"), ("memory=1", "from 256"),
            ("kvm=no", "no value"),
            ("kernel=absent", "cannot read the guest's kernel"),
            ("kernel=boot/vmlinuz-1", "modules.dep"),
            ("kernel=boot/vmlinuz-2", "did not boot: qemu"),
        ):
            done = self.confine("touch ran", "--sandbox-option", option, status=1)
            self.assertIn(cause, done.stderr)
        self.assertEqual(os.listdir(self.workspace), [])

    def test_a_busybox_that_is_not_static(self):
        self.write("bin/busybox", Path("/bin/true").read_bytes()).chmod(0o755)
        self.environment["PATH"] = str(self.folder / "bin")
        self.assertIn("busybox-static", self.confine(":", status=1).stderr)

    def test_doctor_looks_for_a_kernel(self):
        self.environment["SYSALIBI_GUEST_KERNEL"] = "/absent"
        (vm,) = [box for box in self.json("doctor")["sandboxes"] if box["name"] == "vm"]
        self.assertFalse(vm["installed"])
        self.assertIn("kernel /absent", vm["advice"])

    def test_with_no_kernel_the_package_is_named(self):
        capture.require_root()
        del self.environment["SYSALIBI_GUEST_KERNEL"]
        hide = '[ ! -d /boot ] || mount -t tmpfs none /boot; exec "$@"'
        done = subprocess.run(["unshare", "--mount", "sh", "-ec", hide, "sh", *self.command(":")],
                              env=self.environment, capture_output=True, encoding="utf-8")
        self.assertEqual(done.returncode, 1)
        self.assertIn("linux-image-amd64", done.stderr)
