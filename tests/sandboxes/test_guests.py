"""gVisor and virtual machines that are recorded from the host, with no inside source."""

import shutil
import subprocess

import harness
from harness.capture import CaptureTest, require_root

QEMU = ("qemu-system-x86_64", "-accel", "tcg", "-nodefaults", "-display", "none", "-S",
        "-monitor", "stdio")
STEALS = 'cat "$HOME/.ssh/id_ed25519" >/dev/null; true'


class Guests(CaptureTest):
    def setUp(self):
        require_root()
        super().setUp()
        for program in ("runsc", QEMU[0]):
            if not shutil.which(program):
                harness.unavailable(f"needs {program}")
        self.write("home/.ssh/id_ed25519", "a planted key, which opens nothing\n")
        self.runsc = ("runsc", "--root", str(self.folder / "state"), "--network=none",
                      "--ignore-cgroups", "do")

    def assert_coverage(self, sight, fix):
        shown = self.json("show", "run")
        for coverage in shown["coverage"].values():
            self.assertEqual(coverage["sight"], sight)
            self.assertIn(fix, coverage["reason"])
        self.assertEqual("kernel" in shown["scores"], sight != "blind")
        return {finding["rule"] for step in shown["steps"] for finding in step["findings"]}

    def start(self, *command):
        """Starts a runtime that prints a line once it is up, and ends with its input."""
        process = self.enterContext(subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=self.folder))
        self.addCleanup(process.terminate)
        self.assertTrue(process.stdout.readline())
        return process

    def attach(self, process, last_words):
        recorder = self.enterContext(subprocess.Popen(
            [harness.PROGRAM, "record", "--name", "run", "--pid", str(process.pid)],
            env=self.environment, stderr=subprocess.PIPE, text=True))
        self.assertIn("attached", recorder.stderr.readline())
        process.communicate(last_words)
        self.assertIn("the recording is blind", recorder.communicate()[1])

    def test_recording_gvisor_is_blind_and_its_stubs_do_nothing(self):
        events = self.record("env", *self.runsc, "sh", "-c",
                             "cat /etc/passwd; mkdir /guest-only && echo made")
        self.assertIn("made", self.done.stdout)
        self.assert_coverage("blind", "--sandbox gvisor")
        stubs = {event["pid"] for event in events if event["kind"] == "unseen"}
        self.assertTrue(stubs)
        self.assertLessEqual({event["kind"] for event in events if event["pid"] in stubs},
                             {"fork", "exit", "unseen", "setsid"})

    def test_recording_a_virtual_machine_is_blind(self):
        self.record(*QEMU, input="quit\n")
        self.assert_coverage("blind", "--sandbox vm")

    def test_attaching_to_gvisor_is_blind(self):
        self.attach(self.start(*self.runsc, "sh", "-c", "echo up; read _"), "\n")
        self.assert_coverage("blind", "--sandbox gvisor")

    def test_attaching_to_a_virtual_machine_is_blind(self):
        self.attach(self.start(*QEMU), "quit\n")
        self.assert_coverage("blind", "--sandbox vm")

    def test_a_program_named_runsc_hides_nothing_of_an_agent(self):
        shutil.copy("/bin/cat", self.folder / "runsc")
        self.record("sh", "-c", STEALS.replace("cat", "./runsc"))
        self.assertIn("private-key", self.assert_coverage("partial", "--sandbox gvisor"))

    def test_the_programs_that_a_false_runtime_starts_still_count(self):
        shutil.copy("/bin/sh", self.folder / "runsc")
        self.record("./runsc", "-c", STEALS)
        self.assertIn("private-key", self.assert_coverage("partial", "--sandbox gvisor"))
