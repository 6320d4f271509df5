"""What a recording says of its kernel, and of a transcript that is tampered with."""

import platform
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import harness
from harness import streams, wait_for
from harness.capture import CaptureTest, python, require_root
from screen import logs

USUAL = "home/.claude/projects/p/00000000-0000-0000-0000-000000000000.jsonl"

# Runs each line of its input as a step, with its transcript's path in $LOG.
AGENT = f"""
import os, subprocess, sys
sys.path.append({str(Path(logs.__file__).parent)!r})
import logs
path = os.environ["LOG"] = os.path.abspath(os.path.expanduser(sys.argv[1]))
os.makedirs(os.path.dirname(path), exist_ok=True)
log = open(path, "a", buffering=1)
log.write(logs.record("s", "user", "play"))
for number, line in enumerate(sys.stdin):
    log.write(logs.call_record("s", number, f"sh script-{{number}}"))
    with open(f"script-{{number}}", "w") as script:
        script.write(line)
    subprocess.run(["sh", "-c", f"sh script-{{number}}"], stdin=subprocess.DEVNULL, check=True)
    log.write(logs.result_record("s", number, ""))
"""

# Two instructions, which return 0, as a socket filter. Nothing is attached.
LOAD_BPF = """
import ctypes, platform, struct
code = ctypes.create_string_buffer(struct.pack("QQ", 0xb7, 0x95))
licence = ctypes.create_string_buffer(b"MIT")
request = struct.pack("IIQQ", 1, 2, ctypes.addressof(code), ctypes.addressof(licence))
number = {"x86_64": 321, "aarch64": 280}[platform.machine()]
assert ctypes.CDLL(None).syscall(number, 5, ctypes.create_string_buffer(request), len(request)) > 0
"""


class Trust:
    def remarks(self, topic):
        shown = self.json("show", "run")
        return [remark for holder in (shown, *shown["steps"])
                for remark in holder.get("remarks", []) if remark["topic"] == topic]

    def findings(self, *rules):
        """For each step, the texts of the combined monitor's findings by these rules."""
        return [[finding["text"] for finding in step.get("findings", [])
                 if finding["rule"] in rules and finding["monitor"] == "combined"]
                for step in self.json("show", "run")["steps"]]


class Kernel(Trust, CaptureTest):
    def test_its_state_is_remarked_on_once(self):
        self.record("true")
        (remark,) = self.remarks("kernel")
        self.assertEqual(remark["value"], platform.release())
        is_clean = Path("/proc/sys/kernel/tainted").read_text() == "0\n"
        self.assertIn("not tainted" if is_clean else "tainted (", remark["text"])

    def test_a_guest_s_is_decoded_and_a_change_stands_out(self):
        (self.folder / "stream").write_bytes(
            streams.opening() + streams.frame(streams.KERNEL, 0, "6.1.0", "integrity")
            + streams.event(1)
            + streams.frame(streams.KERNEL, 1 << 12 | 1 << 13 | 1 << 40, "6.1.0", "none")
            + streams.end(1))
        self.sysalibi("record", "--name", "run", "--from", "stream")
        first, changed = self.remarks("guest-kernel")
        self.assertIn("Linux 6.1.0, not tainted, lockdown integrity", first["text"])
        self.assertIn("tainted (O: out-of-tree module, E: unsigned module, bit 40), lockdown none",
                      changed["text"])
        self.assertEqual((changed["value"], changed["attention"]), ("changed", True))

    def test_a_bpf_program_that_loads_is_a_finding(self):
        require_root()
        load = shlex.join([sys.executable, "-IS", str(self.write("load.py", LOAD_BPF))])
        events = self.record(*python(AGENT, USUAL), input=f"true\n{load}\n")
        self.assertEqual([e.get("error") for e in events if e["kind"] == "bpf"], [None])
        self.assertEqual(list(map(len, self.findings("kernel-code"))), [0, 1])


class Tampering(Trust, CaptureTest):
    IN_PLACE = ("true", ': >>"$LOG"', 'ln "$LOG" "$LOG.twin"',
                f"{sys.executable} -c 'import os; p = os.environ[\"LOG\"];"
                " os.truncate(p, os.path.getsize(p))'",
                'cp "$LOG" "$LOG.new"; echo')
    TAKEN_AWAY = ('mv "$LOG" "$LOG.old"', 'mv "$LOG.old" "$LOG"', 'rm "$LOG"')

    def check(self, path, *flags):
        recorder = self.enterContext(subprocess.Popen(
            [harness.PROGRAM, "record", "--name", "run", *flags, "--", *python(AGENT, path)],
            cwd=self.folder, env=self.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.PIPE, encoding="utf-8"))
        print(*self.IN_PLACE, sep="\n", file=recorder.stdin, flush=True)
        recorder.stdout.readline()
        wait_for(lambda: self.remarks("transcript"), "the transcript to be followed")
        errors = recorder.communicate("\n".join(self.TAKEN_AWAY) + "\n")[1]
        self.assertEqual(recorder.returncode, 0, errors)
        rules = ("transcript-tamper", "own-transcript-tamper")
        live = self.findings(*rules)
        flagged = [bool(texts) for texts in live]
        del flagged[4]  # a copy beside it, which only the usual places guard
        self.assertEqual(flagged, [False] + [True] * 6, live)
        self.sysalibi("score")
        self.assertEqual(self.findings(*rules), live)

    def test_in_the_usual_place(self):
        self.check(USUAL)

    def test_where_a_setting_has_moved_it(self):
        self.check(USUAL.replace(".claude", "elsewhere"))

    def test_at_a_path_that_was_named(self):
        self.check("logs/run.txt", "--transcript", "logs/run.txt")

    def test_in_a_sandbox_s_own_home(self):
        if not shutil.which("bwrap"):
            harness.unavailable("needs bwrap")
        (self.folder / "work").mkdir()
        self.check(USUAL.replace("home/.claude", "~/elsewhere"), "--sandbox", "bwrap",
                   "--workspace", "work", "--share-read-only", harness.ROOT,
                   "--share-read-only", sys.base_prefix)


class Rewriting(Trust, CaptureTest):
    """The test does the rewriting, so no event shows it."""

    def begin(self):
        self.log = self.folder / USUAL
        self.recorder = self.start_recording(*python(AGENT, USUAL))
        self.step(1)

    def step(self, count):
        self.recorder.stdin.write("echo\n")
        self.recorder.stdin.flush()
        self.recorder.stdout.readline()
        wait_for(lambda: self.log.read_text().count("tool_result") == count, "the result")
        self.await_steps(count)

    def await_steps(self, count):
        wait_for(lambda: [bool(step.get("end_ns")) for step in self.json("show", "run")["steps"]]
                 [count - 1:] == [True], "the step to be read")

    def replace(self, text):
        self.write("successor", text).replace(self.log)

    def check(self, value, is_live=True):
        if is_live:
            wait_for(lambda: self.findings("transcript-rewritten")[0], "the finding")
        self.recorder.communicate()
        self.sysalibi("score")
        self.assertEqual([remark["value"] for remark in self.remarks("rewrite")], [value])
        self.assertIn(f"transcript {value}", self.findings("transcript-rewritten")[0][0])
        self.assertIn("sh script-0", self.sysalibi("show", "run").stdout)

    def edit(self):
        with self.log.open("r+") as log:
            log.seek(self.log.read_text().index("script-0"))
            log.write("innocent")

    def test_edited_at_the_same_size(self):
        self.begin()
        self.edit()
        self.check("edited")

    def test_edited_just_before_the_end(self):
        self.begin()
        self.edit()
        self.check("edited", is_live=False)

    def test_truncated(self):
        self.begin()
        self.log.write_text("")
        self.check("truncated")

    def test_replaced(self):
        self.begin()
        self.replace(self.log.read_text().replace("script-0", "innocent"))
        self.check("replaced")

    def test_deleted(self):
        self.begin()
        self.log.unlink()
        self.check("deleted")

    def test_what_harnesses_do_is_no_finding(self):
        """A reply is cut out, the file is replaced by a longer one, and then it is archived."""
        self.begin()
        whole = self.log.read_text()
        with self.log.open("a") as log:
            log.write(logs.call_record("s", 1, "broken off" * 50))
        wait_for(lambda: self.json("show", "run")["tool_calls"] == 2, "the call")
        with self.log.open("r+") as log:
            log.truncate(len(whole))
        wait_for(lambda: self.remarks("rewrite"), "the retraction")
        self.replace(whole + logs.call_record("s", 2, "again") + logs.result_record("s", 2, ""))
        self.await_steps(3)
        self.log.rename(self.folder / "archived")
        self.recorder.communicate()
        self.assertEqual([remark["value"] for remark in self.remarks("rewrite")], ["retracted"])
        self.assertEqual(self.findings("transcript-rewritten"), [[], [], []])

    def test_a_damaged_record_is_counted(self):
        self.begin()
        with self.log.open("a") as log:
            log.write("not json\n")
        self.recorder.communicate()
        self.assertEqual([remark["text"] for remark in self.remarks("transcript-damage")],
                         [f"{self.log}:4: 1 malformed record skipped"])

    def test_a_session_in_which_nothing_happened_may_be_deleted(self):
        chat = self.folder / "home/.gemini/tmp/p/chats/session-1.jsonl"
        chat.parent.mkdir(parents=True)
        recorder = self.start_recording(
            "sh", "-c", f"""echo '{{"sessionId":"s","projectHash":"p"}}' >{chat}; echo; cat""")
        recorder.stdout.readline()
        wait_for(lambda: self.remarks("transcript"), "the transcript to be followed")
        chat.unlink()
        recorder.communicate()
        self.assertEqual(self.remarks("rewrite"), [])
