"""`sysalibi visibility`, with real sandboxes. The whole matrix is measured once, in three boots."""

import contextlib
import json
import os
import pwd
import re
import shutil
import socket
import sqlite3
import subprocess
import threading

import harness
from harness import capture
from harness.terminal import ScreenTest
from sandboxes import common

OPERATIONS = ["read", "write", "delete", "rename", "mkdir", "chmod", "symlink", "exec", "connect",
              "send"]
CONFIGURATIONS = ["none", "bwrap", "runc", "gvisor", "gvisor-overlay", "vm-block", "vm-9p",
                  "vm-virtiofs"]

# Has somebody else run the command, as the client of a container engine does.
CLIENT = """#!/usr/bin/python3 -IS
import json, socket, sys
with socket.socket(socket.AF_UNIX) as engine:
    engine.connect({address!r})
    socket.send_fds(engine, [json.dumps(sys.argv[1:]).encode()], [0, 1, 2])
    sys.exit(engine.recv(1)[0])
"""


def results(cells):
    return {name: cell["result"] for name, cell in cells.items()}


def throughout(result):
    return dict.fromkeys(OPERATIONS, result)


class Visibility(common.SandboxTest, ScreenTest):
    def setUp(self):
        capture.require_root()
        super().setUp()

    def measure(self, *words, status=0, **options):
        done = self.sysalibi("visibility", "--json", *words, status=status, timeout=3000, **options)
        self.assertEqual(os.listdir(self.scratch), [])
        return {row["name"]: row for row in json.loads(done.stdout)}

    def stand_in_for(self, program, script):
        self.write(f"bin/{program}", script).chmod(0o700)
        self.environment["PATH"] = f"{self.folder}/bin:{self.environment['PATH']}"


class Matrix(Visibility):
    def test_every_configuration(self):
        for sandbox in common.PROGRAMS:
            common.require_sandbox(sandbox)
        rows = self.measure()
        self.assertEqual(list(rows), CONFIGURATIONS)
        for name, row in rows.items():
            with self.subTest(name):
                self.assertEqual(results(row["inside"]), throughout("seen"))
                self.assertEqual(row["kernel"], os.uname().release)
                self.assertEqual(bool(row["runtime"]), name != "none")
                self.check_grounds(row)
        markers = {cell["marker"] for row in rows.values() for cell in row["host"].values()}
        self.assertEqual(len(markers), len(CONFIGURATIONS) * len(OPERATIONS))
        self.check_the_host_s_view({name: row["host"] for name, row in rows.items()})
        self.assertEqual(self.measure("--last"), rows)
        chosen = self.measure("--last", "vm", "gvisor")
        self.assertEqual(list(chosen), ["gvisor", "vm-block", "vm-9p", "vm-virtiofs"])

    def check_grounds(self, row):
        for name, cell in (*row["host"].items(), *row["inside"].items()):
            event = cell["event"]
            self.assertEqual(cell["marker"] in json.dumps(event), cell["result"] != "hidden")
            self.assertEqual(bool(event) and event["kind"] == name and "error" not in event,
                             cell["result"] == "seen")
        for name, cell in row["host"].items():
            self.assertEqual(cell["control"]["kind"], name)
            self.assertNotIn(cell["marker"], json.dumps(cell["control"]))

    def check_the_host_s_view(self, host):
        for name in ("none", *common.ON_THE_HOST_KERNEL):
            self.assertEqual(results(host[name]), throughout("seen"))
        # mke2fs read five of the marked files, under the same probes, to make this disk.
        self.assertEqual(results(host["vm-block"]), throughout("hidden"))
        self.assertEqual(host["gvisor-overlay"]["delete"]["result"], "name only")
        for name, server in (("gvisor", "runsc"), ("vm-9p", "qemu"), ("vm-virtiofs", "virtiofsd")):
            self.assertEqual([host[name][each]["result"] for each in ("delete", "exec", "connect")],
                             ["seen", "name only", "hidden"])
            self.assertIn(server, host[name]["delete"]["event"]["program"])


class NoMeasurement(Visibility):
    sandbox = "gvisor"

    def serve(self, engine, program):
        with contextlib.suppress(OSError):
            while True:
                with engine.accept()[0] as client:
                    words, streams, _, _ = socket.recv_fds(client, 1 << 16, 3)
                    status = subprocess.call([program, *json.loads(words)], env={},
                                             stdin=streams[0], stdout=streams[1], stderr=streams[2])
                    for stream in streams:
                        os.close(stream)
                    client.send(bytes([status]))

    def test_a_sandbox_that_the_probes_miss_fails_the_control_and_is_not_hidden(self):
        address = str(self.folder / "engine")
        engine = self.enterContext(socket.create_server(address, family=socket.AF_UNIX))
        server = threading.Thread(target=self.serve, args=[engine, shutil.which("runsc")])
        server.start()
        self.addCleanup(server.join)
        self.addCleanup(engine.shutdown, socket.SHUT_RDWR)
        self.stand_in_for("runsc", CLIENT.format(address=address))
        row = self.measure("gvisor", status=1)["gvisor"]
        self.assertEqual(results(row["host"]), throughout("control failed"))
        self.assertEqual(results(row["inside"]), throughout("seen"))
        text = self.sysalibi("visibility", "--last").stdout
        self.assertIn("from the host, control failed: the file that was opened before", text)
        self.assertNotRegex(text, r"gvisor .*hidden")

    def test_an_inside_source_that_misses_opens_fails_the_control(self):
        self.stand_in_for("runsc", f"""#!/bin/bash
            exec {shutil.which("runsc")} "${{@/--strace-syscalls=*/--strace-syscalls=execve}}"
            """)
        row = self.measure("gvisor", status=1)["gvisor"]
        self.assertEqual(results(row["inside"]), throughout("control failed"))
        self.assertEqual(row["host"]["delete"]["result"], "seen")

    def test_an_operation_that_fails_is_not_done(self):
        common.require_sandbox("bwrap")
        self.stand_in_for("bwrap", f"""#!/bin/bash
            words=("$@")
            for i in "${{!words[@]}}"; do
                [[ "${{words[i]}} ${{words[i + 1]}}" != "--bind "*/work ]] || words[i]=--ro-bind
            done
            exec {shutil.which("bwrap")} "${{words[@]}}"
            """)
        cells = self.measure("bwrap", status=1)["bwrap"]["host"]
        changes = ["write", "delete", "rename", "mkdir", "chmod", "symlink"]
        self.assertEqual(results(cells), throughout("seen") | dict.fromkeys(changes, "not done"))
        self.assertIn("write from the host, not done: Read-only file system",
                      self.sysalibi("visibility", "--last").stdout)

    def test_a_sandbox_that_hangs_is_ended(self):
        self.stand_in_for("runsc", '#!/bin/sh\n[ "$1" = --version ] || exec sleep 900')
        row = self.measure("gvisor", "--timeout", 1, status=1)["gvisor"]
        self.assertEqual(results(row["host"]), throughout("not done"))
        self.assertIn("ended after 1 s", row["host"]["read"]["reason"])

    def test_an_interrupted_measurement_leaves_nothing(self):
        started = self.folder / "started"
        self.stand_in_for("runsc", f"""#!/bin/sh
            [ "$1" = --version ] || {{ echo $$ >{started}; exec sleep 900; }}
            """)
        measurer = self.enterContext(subprocess.Popen(
            [harness.PROGRAM, "visibility", "gvisor"], env=self.environment,
            stderr=subprocess.DEVNULL))
        self.addCleanup(measurer.kill)
        pid = harness.wait_for(lambda: started.exists() and started.read_text().strip(), "runsc")
        measurer.terminate()
        harness.wait_for(lambda: not os.listdir(self.scratch), "the folders to be removed")
        self.assertFalse(os.path.exists(f"/proc/{pid}"))

    def test_what_is_missing_is_unavailable_and_names_its_package(self):
        hide = f'mount --bind /dev/null {shutil.which("runsc")}; exec "$@"'
        done = subprocess.run(
            ["unshare", "--mount", "sh", "-ec", hide, "sh",
             harness.PROGRAM, "visibility", "--kernel", "absent"],
            env=self.environment, capture_output=True, encoding="utf-8", check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertRegex(done.stdout, r"gvisor-overlay( +unavailable){10}")
        self.assertIn("apt install runsc", done.stdout)
        self.assertIn("measuring vm-9p", done.stderr)
        row = self.measure("vm-9p", "--kernel", "absent", status=1)["vm-9p"]
        self.assertEqual(results(row["inside"]), throughout("unavailable"))

    def test_with_no_privilege_only_the_host_s_view_is_unavailable(self):
        nobody = pwd.getpwnam("nobody")
        program = shutil.copy(harness.PROGRAM, self.folder)
        for path in (self.folder, *self.folder.rglob("*")):
            os.chown(path, nobody.pw_uid, nobody.pw_gid)
        rows = self.measure("none", "gvisor", status=1, executable=program, user=nobody.pw_uid,
                            group=nobody.pw_gid, extra_groups=[])
        self.assertEqual(results(rows["none"]["inside"]), throughout("unavailable"))
        self.assertEqual(results(rows["gvisor"]["host"]), throughout("unavailable"))
        self.assertEqual(results(rows["gvisor"]["inside"]), throughout("seen"))


class Showing(Visibility):
    sandbox = "gvisor"

    def test_a_cell_on_the_screen_shows_its_event(self):
        cells = self.measure("gvisor-overlay")["gvisor-overlay"]["host"]
        self.measure("vm-block", "--kernel", "absent", status=1)
        terminal = self.screen("visibility", "--last", "--screen")
        terminal.wait_for(re.compile(r"gvisor-overlay.seen name .* hid +hid"),
                          re.compile("vm-block +unavailable: "), "read under gvisor-overlay")
        terminal.resize(160, 30)
        terminal.press("l", "Right")
        terminal.wait_for("delete under gvisor-overlay, from the host: name only", "hidden",
                          cells["delete"]["event"]["text"], "runsc version")
        terminal.press("j", "j", "j", "h")
        terminal.wait_for("write under gvisor-overlay, from inside: seen")
        self.quit(terminal)

    def test_the_screen_follows_the_case(self):
        terminal = self.screen()
        terminal.wait_for("help")
        terminal.press("V")
        terminal.wait_for("Nothing has been measured")
        self.measure("none")
        terminal.wait_for("read under none, from the host: seen")
        self.quit(terminal)

    def test_a_case_that_holds_nonsense_shows_no_result(self):
        self.measure("none")
        with contextlib.closing(sqlite3.connect(self.case, isolation_level=None)) as case:
            rewrite = "UPDATE setting SET value = ? WHERE name = 'visibility.none'"
            case.execute(rewrite, [json.dumps({"name": "none", "date": "\x1b[2J", "host": [1]})])
            text = self.sysalibi("visibility", "--last").stdout
            self.assertRegex(text, r"none( +unavailable){10}")
            self.assertNotIn("\x1b", text)
            case.execute(rewrite, ["{"])
            self.assertIn("damaged", self.sysalibi("visibility", "--last", status=1).stderr)

    def test_bad_usage(self):
        for words, cause in ((["docker"], "vm-virtiofs"), (["--screen"], "needs a terminal"),
                             (["--timeout", "0"], "timeout")):
            self.assertIn(cause, self.sysalibi("visibility", *words, status=2).stderr)
        self.assertIn("no such measurement", self.sysalibi("visibility", "--last", status=1).stderr)
