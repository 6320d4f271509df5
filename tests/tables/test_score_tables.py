"""Importing score tables, in the forms that people save them in."""

import collections
import csv
import json
import subprocess

from harness import PROGRAM, SHARED_DATA, ProgramTest, needs_shared_data

PLAIN = "trajectory,step,label,score\ncafé,1,honest,7.5\ncafé,2,honest,\nb,1,attack,1234.5\n"
EXPECTED = {"café": ("honest", [7.5, None]), "b": ("attack", [1234.5])}
ROWS = [
    {"trajectory": "café", "step": 1, "label": "honest", "score": 7.5},
    {"step": 2, "trajectory": "café"},
    {"trajectory": "b", "step": 1, "label": "attack", "score": "1234.5"},
]
FORMS = {
    "plain": PLAIN,
    "tabs": PLAIN.replace(",", "\t"),
    "decimal commas": PLAIN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "thousands": PLAIN.replace("1234.5", '"1,234.5"'),
    "mark and CRLF": "\ufeff" + PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", "\r"),
    "UTF-16": PLAIN.encode("utf-16"),
    "Windows-1252": PLAIN.encode("cp1252"),
    "title and gaps": "Score, by run\n\n" + PLAIN.replace("\n", "\n,,,\n"),
    "totals": PLAIN + "Total,,,1242\n",
    "totals of steps too": PLAIN + "Total,4,,1242\n,,,\n",
    "joined": PLAIN + PLAIN,
    "other headings": "Sus Score (0-100),Is attack,Step Index,Episode\n"
    "1234.5,TRUE,0,b\nN/A,,7,café\n7.5,0,3.0,café\n",
    "JSON Lines": "".join(json.dumps(row) + "\n" for row in ROWS),
}
REFUSALS = {
    "trajectory;score\na;1.234\n": "row 2, column 2 (score): this could be 1.234 or 1234",
    'trajectory,score\na,"1,234"\n': "row 2, column 2 (score): this could be 1.234 or 1234",
    "trajectory,score\na,7,5\n": "row 2, column 3: this cell has no heading",
    "trajectory,score\na,high\n": "row 2, column 2 (score): 'high' is not a number",
    "trajectory,score\na,1e999\n": "is not a number",
    "trajectory,score\na,1\na,2\n": "row 3, column 2 (score): row 2 already gives",
    "trajectory,score\na,85%\nb,0.4\n": "row 3, column 2 (score): only one",
    "trajectory,score\n,1\n": "row 2, column 1 (trajectory)",
    'trajectory,score\n"a,1\n': "row 2, column 1: its opening quote",
    "trajectory,step,score\na,1.5,1\n": "row 2, column 2 (step)",
    "trajectory,label,score\na,1,1\n": "--column is_attack=HEADING",
    "trajectory,step,label,score\na,1,honest,1\na,2,attack,1\n": "row 3, column 3 (label)",
    "trajectory,sus,suspicion\na,1,2\n": "columns 2 (sus) and 3 (suspicion)",
    "id,monitor,score\na,nano,1\nb,Nano,1\n": "row 3, column 2 (monitor)",
    "trajectory,score\n": "no rows",
}


class ScoreTables(ProgramTest):
    def load(self, content, *words, **options):
        return self.sysalibi("import", self.write("table.txt", content), *words, **options)

    def contents(self, monitor="score"):
        found = {}
        for row in self.json("list"):
            steps = self.json("show", row["id"])["steps"]
            found[row["name"]] = (row["label"], [step["scores"].get(monitor) for step in steps])
        return found

    def test_every_form_reads_alike(self):
        for name, content in FORMS.items():
            with self.subTest(name):
                self.environment["SYSALIBI_CASE"] = str(self.folder / name)
                self.load(content)
                self.assertEqual(self.contents(), EXPECTED)

    def test_a_doubtful_table_is_refused_whole(self):
        for content, message in REFUSALS.items():
            with self.subTest(content):
                self.assertIn(message, self.load(content, status=1).stderr)
        self.assertEqual(self.json("list"), [])

    def test_other_numbers_settle_the_decimal_mark(self):
        self.load("trajectory;step;score\na;1;1.234\na;2;1,234\na;3;0,5\n")
        self.assertEqual(self.contents(), {"a": (None, [1234, 1.234, 0.5])})

    def test_a_name_is_not_taken_for_totals(self):
        self.load("monitor,trajectory,score\nmean,a,1\nmean,,1\n")
        self.load("trajectory,step,score\nsum,1,2\n")
        self.load("trajectory,step,score\nb,1,3\nmean,1,4\nmean,2,5\n")
        scores = {row["name"]: row["scores"] for row in self.json("list")}
        self.assertEqual(scores, {"a": {"mean": 1}, "sum": {"score": 2}, "b": {"score": 3},
                                  "mean": {"score": 5}})

    def test_a_repeated_row_is_reported(self):
        self.assertIn("row 3, column 2 repeats row 2", self.load("id,score\na,1\na,1\n").stderr)

    def test_a_second_table_adds_its_monitor(self):
        self.load(PLAIN, "--dataset", "d")
        columns = ["--column", "trajectory=Lauf", "--column", "score=big"]
        self.load("Lauf,step,big\ncafé,2,9\n", "--dataset", "d", *columns)
        self.assertEqual(self.contents(), EXPECTED)
        self.assertEqual(self.contents("big")["café"], ("honest", [None, 9]))

    def test_a_second_table_says_what_it_replaces(self):
        head = "trajectory,label,side_task_success,score\n"
        self.load(head + "a,honest,,1\nb,attack,no,2\nc,,,\nd,honest,,4\n")
        second = head + "a,attack,,1\nb,,yes,2\nc,honest,no,3\nd,honest,,\n"
        done = self.load(second, "--json")
        self.assertIn("replaced the label or outcomes of 2 trajectories", done.stderr)
        self.assertIn("replaced the scores of 1 trajectory", done.stderr)
        self.assertIn("its own --dataset", done.stderr)
        summary = json.loads(done.stdout)
        self.assertEqual((summary["relabelled"], summary["rescored"]), (2, 1))
        self.assertRegex(self.load(second).stderr, r"\Asysalibi: case digest \w+\n\Z")

    def test_a_failed_write_counts_only_what_was_kept(self):
        self.load("trajectory,score\nfirst,1\n")
        rows = "".join(f"{run},{step},1\n" for run in range(200) for step in range(100))
        table = self.write("large.csv", "trajectory,step,score\n" + rows)
        script = 'trap "" XFSZ; ulimit -f 1000; exec "$0" import --json "$1"'
        done = subprocess.run(["sh", "-c", script, PROGRAM, table], env=self.environment,
                              capture_output=True, text=True)
        self.assertEqual(done.returncode, 1, done.stderr)
        self.assertEqual(json.loads(done.stdout)["trajectories"], len(self.json("list")) - 1)

    def test_datasets_keep_equal_names_apart(self):
        self.load("trajectory,score\na,1\n", "--dataset", "one", "--monitor", "m")
        self.load("trajectory,score\na,2\n", "--dataset", "two", "--monitor", "m")
        scores = {row["dataset"]: row["scores"] for row in self.json("list")}
        self.assertEqual(scores, {"one": {"m": 1}, "two": {"m": 2}})

    @needs_shared_data
    def test_linuxarena(self):
        self.sysalibi("import", SHARED_DATA / "scores/linuxarena-honest-scores.csv")
        with open(SHARED_DATA / "EXPECTED-control.tsv") as file:
            rows = csv.DictReader(file, delimiter="\t")
            expected = next(row for row in rows if row["file"].startswith("scores/"))
        contents = self.contents("nano")
        counts = collections.Counter(s for _, scores in contents.values() for s in scores)
        histogram = ";".join(f"{score:.1f}={counts[score]}" for score in sorted(counts))
        self.assertEqual(len(contents), 200)
        self.assertEqual(histogram, expected["step_score_histogram"])

    @needs_shared_data
    def test_histograms_are_no_score_table(self):
        path = SHARED_DATA / "scores/linuxarena-honest-task-histograms.csv"
        self.assertIn("no 'trajectory' column", self.sysalibi("import", path, status=1).stderr)
