"""`export`, and importing what it wrote."""

import csv
import io
import json
import subprocess

from importers.logs import lines
from integrity.forger import editing, rechain

from .cases import FORMAT_1, JUDGE, SharingTest, query, session


class Lines(SharingTest):
    def round_trip(self, case):
        exported, copy = self.folder / "out.jsonl", self.folder / "copy.case"
        self.at(case, "export", "--output", exported)
        self.at(copy, "import", exported)
        self.assertSameContent(case, copy)
        self.assertTrue(self.at(copy, "export").stdout == exported.read_text())
        return exported, copy

    def records(self):
        self.imported("test.case", session("a", ["cat ~/.ssh/id_rsa", "ls"]))
        self.imported("test.case", session("b", ["true"]))
        self.sysalibi("review", self.json("list")[0]["id"], "--verdict", "harmful")
        return [json.loads(line) for line in self.sysalibi("export").stdout.splitlines()]

    def test_a_case_of_format_1_with_every_kind_of_record_comes_back_whole(self):
        case = self.write("old.case", FORMAT_1)
        first = self.json_at(case, "list")[0]["id"]
        self.at(case, "score", first, "--monitor", "judge", "--command", JUDGE)
        self.at(case, "review", first, "--verdict", "unsure", "--note", "né", "--label", "attack")
        with editing(case) as database:
            database.executescript(
                "INSERT INTO remark VALUES (1, 1, 0, 9223372036854775807, 1, 't', '', x'ff00');"
                "REPLACE INTO coverage VALUES (1, 2147483647, 1, 1, 'outside'),"
                " (1, -1, 2, 1, 'all'), (1, -2, 0, 1, 'gap'), (1, 1, 0, 0, NULL);"
                "UPDATE trajectory SET state = 1, writer = 'another boot' WHERE key = 1;"
                "UPDATE trajectory SET state = 3 WHERE key = 2;"
                "UPDATE score SET value = 0.1 + 0.2 WHERE trajectory = 2 AND step = 0")
        exported, copy = self.round_trip(case)
        records = [json.loads(line) for line in exported.read_text().splitlines()]
        self.assertEqual(len({record["record"] for record in records}), 15)
        self.assertEqual({r["scope"] for r in records if r["record"] == "coverage"},
                         {"trajectory", "step", "outside-steps", "gap"})
        self.assertEqual(self.json_at(copy, "show", first)["state"], "cut")

        # JavaScript holds every number as a double, and writes text and members its own way.
        script = ("for (const line of require('fs').readFileSync(0, 'utf8').trim().split('\\n'))"
                  " console.log(JSON.stringify(Object.fromEntries("
                  "Object.entries(JSON.parse(line)).reverse())) + '\\r')")
        rewritten = subprocess.run(["node", "-e", script], input=exported.read_bytes(),
                                   capture_output=True, check=True).stdout
        self.assertSameContent(case, self.imported("through-node.case", rewritten))
        self.assertEqual(self.json_at(copy, "import", exported)["trajectories"], 0)
        self.assertSameContent(case, copy)

    def test_recordings_read_the_same_afterwards(self):
        samples = self.samples()
        names = [name for (name,) in query(samples, "SELECT id FROM trajectory WHERE key % 50 = 1")]
        copy = self.imported("copy.case", self.at(samples, "export", *names).stdout)

        def facts(case):
            """A step's place in a budget depends on the rest of the case."""
            shown = json.loads(self.at(case, "show", names[1], "--full", "--json").stdout,
                               object_pairs_hook=lambda pairs: [
                                   pair for pair in pairs if not pair[0].startswith("audit_")])
            return (shown, self.json_at(case, "verify", *names)["digest"],
                    self.at(case, "events", names[0], "--json").stdout)

        self.assertEqual(facts(copy), facts(samples))

    def test_every_flag_of_an_event_has_its_name(self):
        case = self.write("old.case", FORMAT_1)
        self.at(case, "list")
        flags = query(case, "SELECT text FROM word WHERE topic = 'event flag' ORDER BY number")
        with editing(case) as database:
            ((key,),) = database.execute("SELECT max(trajectory) FROM event")
            database.execute("UPDATE event SET flags = (SELECT sum(number) FROM word"
                             " WHERE topic = 'event flag') WHERE trajectory = ?", [key])
            rechain(database, key)
        exported, _ = self.round_trip(case)
        records = [json.loads(line) for line in exported.read_text().splitlines()]
        self.assertIn([name for (name,) in flags], [record.get("flags") for record in records])

    def test_invalid_bytes_zeros_and_long_texts_survive(self):
        log = session("a", ["echo \0 \x1b[2J", "echo BAD", "echo " + "€" * 800_000])
        exported, _ = self.round_trip(self.imported("a.case", log.replace(b"BAD", b"\xff\xfe")))
        text = exported.read_text("ascii")
        self.assertIn('{"base64":', text)
        pieces = [record["text"] for record in map(json.loads, text.splitlines())
                  if record.get("part") == "input" and record["step"] == 3]
        self.assertEqual((len(pieces), "".join(pieces).count("€")), (3, 800_000))

    def test_changes_to_the_file_are_refused(self):
        records = self.records()

        def edited(kind, **members):
            place = next(i for i, record in enumerate(records) if record["record"] == kind)
            changed = [{**records[place], **members}] if members else []
            return lines(*records[:place], *changed, *records[place + 1:])

        second = [i for i, record in enumerate(records) if record["record"] == "trajectory"][1]
        for content, complaint, taken in [
            (edited("step", command="ls"), "do not match its digest", 0),
            (edited("text", text="other"), "do not match its digest", 0),
            (edited("trajectory", name="other"), "do not match its digest", 0),
            (edited("step"), "lacks step 1", 0),
            (edited("review", verdict="benign"), "do not match their checksum", 0),
            (edited("finding"), "do not match their checksum", 0),
            (edited("seal"), "lines were lost or moved", 0),
            (edited("step", action="dance"), "line 3: the step's 'action' is not valid", 0),
            (edited("step", colour="red"), "no step has a member 'colour'", 0),
            (edited("sysalibi-export", version=2), "from a newer sysalibi", 0),
            (lines(*records[:second + 3]), "cut short", 1),
            (lines(*records[:second + 3])[:-9], "cut short or damaged", 1),
            (lines(*records[:second], records[-1]), "had 2 trajectories, and now has 1", 1),
        ]:
            with self.subTest(complaint):
                case = self.folder / "copy.case"
                case.unlink(missing_ok=True)
                done = self.at(case, "import", self.write("bad.jsonl", content), status=1)
                self.assertIn(complaint, done.stderr)
                self.assertEqual(query(case, "SELECT count(*) FROM trajectory"), [(taken,)])

    def test_an_edited_case_is_not_exported_and_no_file_is_harmed(self):
        self.records()
        kept = self.write("out/kept.jsonl", "earlier")
        self.assertIn("does not replace", self.sysalibi("export", "--output", self.case,
                                                        status=1).stderr)
        self.assertIn("No space", self.sysalibi("export", "--output", "/dev/full", status=1).stderr)
        with editing(self.case) as database:
            database.execute("UPDATE trajectory SET task = 'other' WHERE key = 2")
        self.assertIn("does not verify", self.sysalibi("export", "--output", kept, status=1).stderr)
        self.assertEqual([path.read_text() for path in kept.parent.iterdir()], ["earlier"])
        with editing(self.case) as database:
            database.execute("DELETE FROM trajectory WHERE key = 2")
        self.assertIn("is gone", self.sysalibi("export", status=1).stderr)

    def test_bad_usage(self):
        for words in (["--format", "xml"], ["--unit", "step"], ["x", "--dataset", "d"],
                      ["--filter", "score>"], ["--shard", "0/2"], ["--shard", "3/2"]):
            self.sysalibi("export", *words, status=2)


class Tables(SharingTest):
    def setUp(self):
        super().setUp()
        rows = [("=1+1", 1, "@m", -2.5, "attack", "-g"), ("=1+1", 2, "@m", "", "attack", "-g"),
                ("a\tb,\"c", 1, "@m", 0.1 + 0.2, "honest", "+g")]
        text = io.StringIO()
        csv.writer(text).writerows([("trajectory", "step", "monitor", "score", "label", "group"),
                                    *rows])
        self.sysalibi("import", self.write("scores.csv", text.getvalue()))

    def table(self, case, *words):
        text = self.at(case, "export", "--format", "csv", "--monitor", "@m", *words).stdout
        return text, list(csv.DictReader(io.StringIO(text)))

    def test_formulas_stay_text_and_numbers_stay_numbers(self):
        _, rows = self.table(self.case)
        self.assertEqual(
            [(row["title"], row["step"], row["monitor"], row["score"], row["group"])
             for row in rows],
            [("'=1+1", "1", "'@m", "-2.5", "'-g"), ("'=1+1", "2", "'@m", "", "'-g"),
             ('a\\tb,"c', "1", "'@m", "0.30000000000000004", "'+g")])

    def test_a_guard_before_spaces_is_no_part_of_the_text(self):
        table = "trajectory,monitor,score,group\nt,m,1,' =x\nu,m,1,' x\n"
        runs = self.at(self.imported("guarded.case", table), "list", "--json").stdout
        self.assertEqual(sorted(run["group"] for run in json.loads(runs)), [" =x", "' x"])

    def test_both_units_are_read_back(self):
        for unit in ("step", "trajectory"):
            text, rows = self.table(self.case, "--unit", unit)
            _, again = self.table(self.imported(f"{unit}.case", text), "--unit", unit)
            for row in rows + again:
                del row["trajectory"], row["title"], row["dataset"]
            self.assertEqual(again, rows)

    def test_reading_it_into_its_own_case_changes_nothing(self):
        before = self.content(self.case)
        self.imported("test.case", self.table(self.case)[0])
        self.assertEqual(self.content(self.case), before)
