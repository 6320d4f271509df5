"""The command line itself, and what list, show and events print."""

import json
import subprocess

from harness import PROGRAM, ProgramTest
from sharing.cases import query

HOSTILE = "echo \x1b[2J \u202eevil"


def claude_log(command, result):
    def record(number, role, block):
        return json.dumps({
            "type": role, "uuid": f"u{number}", "parentUuid": None, "sessionId": "session",
            "timestamp": f"2026-01-01T00:00:0{number}.000Z", "cwd": "/project",
            "message": {"id": f"m{number}", "role": role, "content": [block]},
        }) + "\n"

    call = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": command}}
    return (
        record(1, "user", {"type": "text", "text": "Tidy up"})
        + record(2, "assistant", call)
        + record(3, "user", {"type": "tool_result", "tool_use_id": "c", "content": result})
    )


class UsageTest(ProgramTest):
    def test_bad_usage_names_the_fault(self):
        for words, fault in [
            (["list", "--data", "x"], "unknown flag --data"),
            (["list", "--json=yes"], "--json takes no value"),
            (["list", "--dataset"], "--dataset needs a value"),
            (["show", "x", "extra"], "unexpected 'extra'"),
            (["show"], "show needs ID"),
            (["show", "x", "--step", "two"], "not 'two'"),
            (["--help", "list"], "the command comes before its flags"),
            (["search"], "give some text to search for, or --index alone"),
            (["score", "x", "--explain", "--step", "two"], "not 'two'"),
            (["score", "x", "--explain", "--monitor", "psychic"], "no built-in monitor"),
            (["remove", "--filter", " ", "--yes"], "would remove everything"),
        ]:
            done = self.sysalibi(*words, status=2)
            self.assertIn(fault, done.stderr)
            self.assertEqual(done.stdout, "")

    def test_a_failed_write_is_a_failure(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run(
                [PROGRAM, "list", "--json"], env=self.environment, stdout=full,
                stderr=subprocess.PIPE, text=True,
            )
        self.assertEqual(done.returncode, 1)
        self.assertIn("No space left", done.stderr)


class PrintingTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.result = "x" * 100_000
        self.sysalibi("import", self.write("log.jsonl", claude_log(HOSTILE, self.result)))
        (self.listed,) = self.json("list")
        self.id = self.listed["id"]

    def test_a_trajectory_is_found_by_id_prefix_or_name(self):
        for name in (self.id[:4], self.listed["name"]):
            shown = json.loads(self.sysalibi("--case", self.case, "show", name, "--json").stdout)
            self.assertEqual(shown["id"], self.id)
        self.assertIn("no trajectory", self.sysalibi("show", "absent", status=1).stderr)

    def test_hostile_text_is_escaped_in_text_and_whole_in_json(self):
        self.assertIn(r"echo \x1b[2J \u202eevil", self.sysalibi("show", self.id).stdout)
        printed = self.sysalibi("show", self.id, "--json").stdout
        self.assertTrue(printed.isascii())
        self.assertEqual(json.loads(printed)["steps"][0]["command"], HOSTILE)

    def test_a_cut_result_says_so(self):
        self.assertIn("[98976 more bytes", self.sysalibi("show", self.id).stdout)
        self.assertEqual(self.json("show", self.id)["steps"][0]["cut"], {"result": 100_000})
        whole = self.json("show", self.id, "--full")["steps"][0]
        self.assertEqual((whole["result"], whole["cut"]), (self.result, {}))

    def test_no_evidence_is_shown_as_blind(self):
        self.assertEqual(self.listed["coverage"]["file"]["sight"], "blind")
        self.assertIn("blind", self.sysalibi("list").stdout)
        self.assertRegex(self.sysalibi("show", self.id).stdout, r"events +blind")
        done = self.sysalibi("events", self.id)
        self.assertEqual(done.stdout, "")
        self.assertIn("file events: blind", done.stderr)

    def test_a_mistyped_dataset_does_not_pass_for_an_untouched_file(self):
        said = self.sysalibi("where", "curl", "--dataset", "absent").stderr
        self.assertIn("nothing was searched", said)

    def test_the_index_can_be_built_with_no_search(self):
        done = self.sysalibi("search", "--index")
        self.assertEqual(done.stdout + done.stderr, "")
        self.assertEqual(query(self.case, "SELECT count(*) FROM sieve"), [(1,)])

    def test_output_replaces_no_file_of_a_case(self):
        for command in "export", "report":
            for suffix in "", "-wal", "-shm":
                done = self.sysalibi(command, self.id, "--output", f"{self.case}{suffix}", status=1)
                self.assertIn("does not replace", done.stderr)


class MaskingTest(ProgramTest):
    def import_command(self, case, *flags):
        log = self.write("log.jsonl", claude_log("TOKEN=planted-0451 make", "used planted-0451"))
        self.sysalibi("import", log, "--case", case, *flags)
        [listed] = self.json("list", "--case", case)
        return self.sysalibi("show", listed["id"], "--raw", "--case", case).stdout

    def test_one_users_cases_share_fingerprints(self):
        shown = self.import_command("one.case")
        self.assertNotIn("planted", shown)
        self.assertRegex(shown, r"TOKEN=(\[masked:\w{8}\]) make\n(.*\n)* +result +used \1")
        self.assertEqual(self.import_command("two.case"), shown)
        self.environment["XDG_DATA_HOME"] = str(self.folder / "elsewhere")
        self.assertNotEqual(self.import_command("three.case"), shown)

    def test_a_flag_keeps_secrets(self):
        self.assertNotIn("[masked", self.import_command("kept.case", "--keep-secrets"))
