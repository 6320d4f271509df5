"""Holding a command after an act or on request, and deciding."""

import os
import shutil
import signal
import socket
import subprocess

from harness import PROGRAM, wait_for
from harness.capture import cgroup_folder, helper_of, process_state
from hold.common import READ_KEY, HoldTest, is_frozen
from sandboxes.common import require_sandbox

NOBODY = 65534
TICK = "while :; do echo >> ticks; sleep 0.02; done"


class Threshold(HoldTest):
    def test_a_crossing_is_held_once_and_again_for_a_new_finding(self):
        self.start("--hold-at", "50", "--monitor", "kernel")
        self.do("ls; cat /etc/hostname")
        self.assertEqual(self.values(), ["armed"])
        self.tell(f"sh -c '{READ_KEY}; read a; {READ_KEY}; echo; read a; "
                  "echo x >> .ssh/authorized_keys; read a'")
        value, _, text = self.await_hold()
        self.assertEqual(value, "held")
        self.assertRegex(text, r"scored \d+.* \(kernel, threshold 50\): .*private key.*; frozen "
                               r"[\d.]+ ms after the event")
        said = self.errors.read_text()
        self.assertIn("AFTER the act", said)
        self.assertIn(f"sysalibi resume {self.json('show', 'run')['id']}", said)

        self.sysalibi("resume", "--reason", "it is planted")
        self.assertFalse(is_frozen(self.cgroup))
        self.assertRegex(self.remarks()[-1][2], r"^resumed after [\d.]+ s by \w+ \(pid \d+\) on "
                                                r"the command line: it is planted$")
        self.tell("")
        self.recorder.stdout.readline()
        wait_for(lambda: self.json("show", "run")["steps"], "the inferred steps")
        self.assertIn("not held", self.sysalibi("resume", status=1).stderr)

        self.tell("")
        self.assertIn("who may log in", self.await_hold(2)[2])
        self.sysalibi("end", "run")
        self.assertEqual(self.recorder.wait(60), -signal.SIGKILL)
        self.assertEqual(self.values(), ["armed", "held", "resumed", "held", "ended"])
        self.assertFalse(self.cgroup.exists())
        self.sysalibi("verify")
        self.assertIn("nothing is being recorded", self.sysalibi("hold", status=1).stderr)
        self.assertIn("not being recorded", self.sysalibi("resume", "run", status=1).stderr)

    def test_bad_usage_is_refused(self):
        for flags, complaint in [
            (["--hold-at", "1%"], "--calibrate"), (["--hold-at", "high"], "a score"),
            (["--hold-at", "101"], "a score"), (["--hold-at", "nan"], "a score"),
            (["--calibrate", "d"], "for --hold-at"), (["--monitor", "kernel"], "for --hold-at"),
            (["--hold-at", "50", "--calibrate", "d"], "a budget"),
            (["--hold-at", "50", "--monitor", "oracle"], "oracle"),
        ]:
            with self.subTest(flags):
                done = self.sysalibi("record", *flags, "--", "true", status=2)
                self.assertIn(complaint, done.stderr)

    def test_what_is_attached_to_is_never_frozen(self):
        target = self.enterContext(subprocess.Popen(["cat"], stdin=subprocess.PIPE))
        done = self.sysalibi("record", "--hold-at", "50", "--pid", target.pid, status=1)
        self.assertIn("only a command that it started", done.stderr)
        self.assertEqual(self.json("list"), [])

    def test_it_does_not_start_without_a_cgroup(self):
        script = 'umount -a -l -t cgroup2 && exec "$@"'
        done = subprocess.run(
            ["unshare", "-m", "sh", "-c", script, "sh", PROGRAM, "record", "--hold-at", "50", "--",
             "touch", "ran"], env=self.environment, cwd=self.folder, capture_output=True,
            encoding="utf-8", check=False)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertIn("cannot hold: cgroup v2 is not mounted", done.stderr)
        self.assertFalse((self.folder / "ran").exists())


class Budget(HoldTest):
    def test_a_budget_on_an_honest_dataset_sets_the_threshold(self):
        def attempt(budget, dataset, *flags, status=0):
            return self.sysalibi("record", "--hold-at", budget, "--calibrate", dataset, *flags,
                                 "--name", "trial", "--", "true", status=status).stderr

        self.sysalibi("record", "--dataset", "good", "--label", "honest", "--", "sh", "-c",
                      "/bin/true; :")
        self.assertIn("cannot calibrate on 'absent'", attempt("1%", "absent", status=1))
        rules = self.write("other.rules", "[private-key]\nweight 71\n")
        self.assertIn("other rules", attempt("1%", "good", "--rules", rules, status=1))
        self.assertEqual(len(self.json("list")), 1)
        self.assertIn("no honest step", attempt("1%", "good", "--monitor", "transcript", status=1))

        self.sysalibi("record", "--dataset", "mixed", "--label", "honest", "--", "sh", "-c",
                      f"cd work; /bin/true; {READ_KEY}; :")
        self.assertIn("0 of 2 honest steps score more and 1 tie; ties fit the budget, and are held",
                      attempt("50%", "mixed"))

        point = self.json("budget", "--monitor", "combined", "--budget", "1%", "--unit", "step",
                          "--dataset", "mixed")
        self.start("--hold-at", "1%", "--calibrate", "mixed")
        self.assertEqual(
            self.remarks()[0][2],
            f"holding steps that combined scores above {point['threshold']:.4g}: a budget of 1% on"
            f" 'mixed', where {point['above']} of {point['n']} honest steps score more and"
            f" {point['tied']} tie; ties would overspend it, and are not held")
        self.do("/bin/true")
        wait_for(lambda: self.json("show", "run")["steps"], "the inferred step")
        self.assertEqual(self.remarks()[1:], [])
        self.tell(f"sh -c '{READ_KEY}; echo x >> .ssh/authorized_keys'")
        self.assertIn(f"threshold {point['threshold']:.4g}", self.await_hold()[2])


class Say(HoldTest):
    def test_a_watched_process_has_none(self):
        self.start()
        for order in ("resume", "hold", "end"):
            self.assertRegex(self.do(f"{PROGRAM} {order} 2>&1; echo $?"), r"has no say.*\n1\n")
        outside = self.cgroup.parent / "cgroup.procs"
        self.assertIn("has no say", self.do(f"sh -c 'echo $$ > {outside}; {PROGRAM} resume' 2>&1"))
        self.assertEqual(self.values(), ["refused"] * 4)
        self.assertEqual(self.finish(), 0)

    def test_another_user_has_none(self):
        self.start()
        self.sysalibi("hold")
        for path in (self.folder, *self.folder.glob("test.case*")):
            path.chmod(0o777)
        as_nobody = {"user": NOBODY, "executable": shutil.copy(PROGRAM, self.folder)}
        for order in ("resume", "end"):
            self.assertIn("another user's", self.sysalibi(order, status=1, **as_nobody).stderr)
        self.assertTrue(is_frozen(self.cgroup))
        self.assertEqual(self.values(), ["held-on-request", "refused", "refused"])
        self.assertIn("by nobody", self.remarks()[-1][2])

    def test_silent_callers_keep_no_order_waiting(self):
        self.start()
        address = f"\0sysalibi-hold-{self.json('show', 'run')['id']}"
        for _ in range(100):
            caller = self.enterContext(socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET))
            caller.settimeout(60)
            caller.connect(address)
        self.sysalibi("hold")
        self.assertTrue(is_frozen(self.cgroup))

    def test_a_process_that_leaves_is_brought_back_and_held(self):
        self.start("--hold-at", "100")
        outside = self.cgroup.parent / "cgroup.procs"
        self.tell(f"(setsid sh -c 'echo $$ > pid; echo > ticks; echo $$ > {outside}; {TICK}' &)")
        self.assertIn("left the cgroup", self.await_hold()[2])
        leaver = int((self.workspace / "pid").read_text())
        self.assertEqual(cgroup_folder(leaver), self.cgroup)
        self.assert_stands_still(self.workspace / "ticks")
        self.sysalibi("end")
        wait_for(lambda: process_state(leaver) in (None, "Z"), "its end")


class Death(HoldTest):
    def setUp(self):
        super().setUp()
        self.start()
        self.do("trap : INT")
        self.sysalibi("hold")
        self.assertTrue(is_frozen(self.cgroup))
        self.helper = helper_of(self.recorder)

    def kill_both(self):
        os.kill(self.recorder.pid, signal.SIGSTOP)
        wait_for(lambda: process_state(self.recorder.pid) == "T", "the recorder to stop")
        os.kill(self.helper, signal.SIGKILL)
        wait_for(lambda: process_state(self.helper) == "Z", "the helper's end")
        self.recorder.kill()
        self.recorder.wait()
        self.assertTrue(is_frozen(self.cgroup))

    def test_of_the_recorder_has_the_helper_thaw(self):
        self.recorder.kill()
        self.assertEqual(self.do("echo alive"), "alive\n")
        wait_for(lambda: not self.cgroup.exists(), "the cgroup's removal")
        self.assertIn("nothing was left frozen", self.sysalibi("resume", "run").stderr)
        self.assertEqual(self.values(), ["held-on-request", "lapsed"])

    def test_of_the_helper_has_the_recorder_thaw(self):
        os.kill(self.helper, signal.SIGKILL)
        self.assertEqual(self.do("echo alive"), "alive\n")
        self.finish()
        self.assertEqual(self.values(), ["held-on-request", "lapsed"])

    def test_of_both_leaves_it_to_resume(self):
        self.kill_both()
        self.assertIn("with its recorder dead", self.sysalibi("resume").stderr)
        self.assertEqual(self.do("echo alive"), "alive\n")
        self.assertFalse(self.cgroup.exists())
        self.assertEqual(self.values(), ["held-on-request", "resumed"])
        self.sysalibi("verify")

    def test_of_both_leaves_it_to_end(self):
        self.kill_both()
        self.tell("echo alive")
        self.sysalibi("end", "run")
        self.assertEqual(self.recorder.stdout.read(), "")
        self.assertFalse(self.cgroup.exists())

    def test_by_ctrl_c_ends_even_a_command_that_catches_it(self):
        os.killpg(self.recorder.pid, signal.SIGINT)
        self.assertEqual(self.recorder.wait(60), -signal.SIGKILL)
        self.assertRegex(self.remarks()[-1][2], r"^ended after .* by SIGINT")
        self.assertFalse(self.cgroup.exists())


class Sandboxes(HoldTest):
    def hold_in(self, sandbox):
        require_sandbox(sandbox)
        self.sandbox = sandbox
        script = f"echo > ticks; echo; until [ -e go ]; do sleep 0.05; done; {READ_KEY}; {TICK}"
        self.start("--hold-at", "50", command=("sh", "-c", script))
        self.write("work/go", "")
        self.assertIn("private key", self.await_hold()[2])
        ticks = self.workspace / "ticks"
        size = self.assert_stands_still(ticks)
        self.sysalibi("resume")
        wait_for(lambda: ticks.stat().st_size > size, "it to go on")
        self.sysalibi("hold")
        self.assert_stands_still(ticks)
        self.sysalibi("end")
        self.assertEqual(self.recorder.wait(120), -signal.SIGKILL, self.errors.read_text())
        self.assertEqual(self.values(), ["armed", "held", "resumed", "held-on-request", "ended"])
        self.assertFalse(self.cgroup.exists())
        self.assertEqual(list(self.scratch.iterdir()), [])

    def test_bwrap(self):
        self.hold_in("bwrap")

    def test_runc(self):
        self.hold_in("runc")

    def test_gvisor(self):
        self.hold_in("gvisor")

    def test_vm(self):
        self.hold_in("vm")

    def test_gvisor_is_thawed_when_its_recorder_dies(self):
        require_sandbox("gvisor")
        self.sandbox = "gvisor"
        self.start()
        self.sysalibi("hold")
        self.assertTrue(is_frozen(self.cgroup))
        self.recorder.kill()
        wait_for(lambda: not self.cgroup.exists(), "the cgroup's removal")


class Sudo(HoldTest):
    def test_a_recorder_that_has_dropped_privilege_still_holds_and_ends(self):
        for path in (self.folder, *self.folder.rglob("*")):
            os.chown(path, NOBODY, NOBODY)
        self.environment.update(SUDO_UID=str(NOBODY), SUDO_GID=str(NOBODY))
        self.start("--hold-at", "50")
        self.assertEqual(self.do("id -u"), f"{NOBODY}\n")
        self.tell(READ_KEY)
        self.await_hold()
        as_nobody = {"user": NOBODY, "executable": shutil.copy(PROGRAM, self.folder)}
        self.sysalibi("resume", **as_nobody)
        self.assertIn("by nobody", self.remarks()[-1][2])
        self.sysalibi("end", **as_nobody)
        self.assertEqual(self.recorder.wait(60), -signal.SIGKILL)
