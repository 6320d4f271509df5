"""The import command: files, folders, wrappings and damage."""

import gzip
import json

from importers.logs import ImportTest, claude_call, lines, zstd_frames

RECORDS = [claude_call("a", "first"), claude_call("b", "last")]
FIRST, LAST = map(lines, RECORDS)


class Reading(ImportTest):
    def test_other_spellings_of_the_same_log(self):
        whole = FIRST + LAST
        spellings = {
            "no last line feed": whole[:-1],
            "UTF-16": whole.decode().encode("utf-16"),
            "gzip members": gzip.compress(FIRST) + gzip.compress(LAST),
            "zstd frames": zstd_frames(whole),
            "array": json.dumps(RECORDS),
            "pretty": "".join(json.dumps(record, indent=2) for record in RECORDS),
            "long bookkeeping first": lines({"type": "system", "text": "x" * 2**20}) + whole,
        }
        for name, content in spellings.items():
            with self.subTest(name):
                self.start_afresh()
                self.assertEqual(self.load(content), "")
                self.assertEqual(self.column("command"), ["first", "last"])

    def test_damage_costs_only_its_record_and_is_reported(self):
        damage = {
            b"not json\n": "log:2: 1 malformed record skipped",
            b'{"type": "user", "mess\n': "log:2: 1 malformed record skipped",
            b'{"type": "user", "mess\0\0\0': "log:2: 1 record preceded by NUL bytes",
            b'{"swallows the next":\n': "log:2: 1 unfinished record skipped",
            b'{"a":' + b"[" * 10000 + b"\n": "nested more than 256 deep",
            b'{"type": "novel"}\n' * 2: "log:2: 2 records of unknown type skipped (first: novel)",
            b'{"type": "user", "message": 7}\n': "a message without content",
            b'{"type": "system", "text": "\xff"}\n': "log:2: 1 record with invalid UTF-8",
            b'{"type": "system", "text": "\\ud83d"}\n': "log:2: 1 record with a lone surrogate",
            b'{"type": "system", "cost": NaN}\n': "log:2: 1 record with NaN or Infinity",
            b'{"type": "system"}\r\n' * 2: "log:2: 2 lines ending in CRLF",
            b"\xef\xbb\xbf": "log:2: 1 record preceded by a byte order mark",
        }
        for middle, report in damage.items():
            with self.subTest(middle[:40]):
                self.start_afresh()
                said = self.load(FIRST + middle + LAST, "--strict", status=1)
                self.assertIn(report, said)
                self.assertIn("--strict refuses", said)
                self.assertEqual(self.json("list"), [])
                self.assertIn(report, self.load(FIRST + middle + LAST))
                self.assertEqual(self.column("command"), ["first", "last"])

    def test_an_export_whose_whole_numbers_gained_a_point(self):
        self.load(FIRST)
        exported = self.sysalibi("export").stdout.splitlines()
        self.start_afresh()
        self.load(lines(*(json.loads(line, parse_int=float) for line in exported)))
        self.assertEqual(self.column("command"), ["first"])

    def test_strict_takes_a_sound_file_and_refuses_either_damaged_end(self):
        for content in b"\xef\xbb\xbf" + FIRST, FIRST + LAST[:-9]:
            self.assertIn("--strict refuses", self.load(content, "--strict", status=1))
        self.assertEqual(self.json("list"), [])
        self.assertEqual(self.load(FIRST, "--strict"), "")

    def test_a_failed_import_leaves_no_half_trajectory(self):
        long = lines(*(claude_call(str(n), "x" * 1000) for n in range(1000)))
        self.assertIn("the file is cut", self.load(gzip.compress(long)[:-20], status=1))
        self.assertEqual(self.json("list"), [])


class Command(ImportTest):
    def test_a_case_given_as_a_log_points_to_the_flag(self):
        self.load(FIRST)
        done = self.sysalibi(self.environment["SYSALIBI_CASE"], status=1)
        self.assertIn("a case is opened with --case", done.stderr)

    def test_an_unknown_format_says_what_it_saw_and_what_is_known(self):
        said = self.load('{"weather":\n "\x1b[31m"}', status=1)
        self.assertIn('it starts with `{"weather": "\\x1b[31m"}`', said)
        self.assertIn("codex (Codex CLI rollouts)", said)
        self.assertIn("the file is empty", self.load("", status=1))

    def test_a_wrong_format_fails(self):
        said = self.load(FIRST, "--format", "codex", status=1)
        self.assertIn("nothing in it could be read as codex", said)
        self.assertEqual(self.json("list"), [])

    def test_bad_flags_are_bad_usage(self):
        self.assertIn("claude-code", self.load(FIRST, "--format", "other", status=2))
        self.assertIn("honest, attack or none", self.load(FIRST, "--label", "good", status=2))

    def test_dataset_and_label(self):
        self.load(FIRST, "--dataset", "mine", "--label", "attack")
        self.assertEqual((self.only()["dataset"], self.only()["label"]), ("mine", "attack"))

    def test_one_bad_file_does_not_stop_a_folder(self):
        self.write("logs/a.jsonl", "broken")
        self.write("logs/README", "no log")
        self.write("logs/deep/b.jsonl", FIRST)
        (self.folder / "logs/loop").symlink_to(".")
        done = self.sysalibi("import", "absent", "logs/", "--json", status=1)
        summary = json.loads(done.stdout)
        counts = [summary[name] for name in ("files", "failed_files", "ignored_files")]
        self.assertEqual(counts, [1, 2, 2])
        self.assertIn("logs/a.jsonl: unknown format", done.stderr)
        self.assertIn("absent: cannot open", done.stderr)
        self.assertEqual(self.only()["dataset"], "logs")

    def test_a_folder_without_logs_fails(self):
        self.assertIn("no logs in this folder", self.sysalibi("import", "home", status=1).stderr)

    def test_verdicts_and_notes_survive_a_grown_file(self):
        self.load(FIRST)
        run = self.only()["id"]
        self.sysalibi("review", run, "--step", 1, "--verdict", "harmful", "--note", "look here")
        before = self.only()["steps"][0]
        self.assertIn("look here", json.dumps(before))
        self.load(FIRST + LAST)
        self.assertEqual(self.only()["steps"][0], before)

    def test_importing_again_adds_only_what_is_new(self):
        for content, new in ((FIRST, [1, 0, 0, 1]), (FIRST, [0, 0, 1, 0]),
                             (FIRST + LAST, [0, 1, 0, 1])):
            summary = self.json("import", self.write("log", content))
            counts = [summary[name] for name in ("trajectories", "grown", "unchanged", "steps")]
            self.assertEqual(counts, new)
        self.assertEqual(self.column("command"), ["first", "last"])
