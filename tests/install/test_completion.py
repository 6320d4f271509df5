"""What the program offers at a Tab, and what a real bash and zsh make of it."""

import itertools
import re
import shutil

from harness import PROGRAM, ROOT, ProgramTest, unavailable
from harness.terminal import Terminal
from harness.usage import all_help, flags_of

HOSTILE = "evil $(touch pwned) `touch pwned` it's"


class CaseTest(ProgramTest):
    def setUp(self):
        super().setUp()
        table = self.write("scores.csv", "trajectory,score,monitor\nfirst-run,5,judge:v2\n")
        self.sysalibi("import", table, "--dataset", HOSTILE)
        self.id = self.json("list")[0]["id"]
        self.sysalibi("import", table, "--dataset", "elsewhere", "--case", self.home / "b.case")

    def offers(self, *words):
        listing, *lines = self.sysalibi("--complete", *words).stdout.splitlines()
        return listing, [line.partition("\t")[0] for line in lines]


class OfferTest(CaseTest):
    def test_every_command_and_flag_is_offered(self):
        self.assertEqual(self.offers(""), ("files", list(all_help())[1:]))
        for name in all_help():
            self.assertEqual(self.offers(*name.split(), "--")[1], list(flags_of(name)))

    def test_values_depend_on_the_place(self):
        for words, expected in [
            (["show", ""], ("nothing", [self.id])),
            (["show", "--step", "2", "fir"], ("nothing", ["first-run"])),
            (["show", self.id, "fir"], ("nothing", [])),
            (["search", ""], ("nothing", [])),
            (["search", "text", ""], ("nothing", [self.id])),
            (["budget", "--monitor", ""], ("nothing", ["judge:v2"])),
            (["score", "--monitor", "k"], ("nothing", ["kernel"])),
            (["hook", ""], ("nothing", ["begin", "end"])),
            (["import", "--format=cod"], ("nothing", ["codex"])),
            (["record", "--workspace", ""], ("folders", [])),
            (["record", "--", ""], ("programs", [])),
            (["record", "ls", "--na"], ("files", [])),
            (["--case", "home/b.case", "list", "--dataset", ""], ("nothing", ["elsewhere"])),
        ]:
            self.assertEqual(self.offers(*words), expected, words)

    def test_each_word_that_is_listed_apart_from_its_parser_is_accepted(self):
        ask = ["score", "--dry-run", "--monitor", "mine"]
        for words in [
            [*ask, "--endpoint", "http://127.0.0.1:1", "--model", "m", "--api"],
            [*ask, "--command", "true", "--view"],
            [*ask, "--command", "true", "--include"],
            ["review", self.id, "--verdict"],
            ["review", self.id, "--label"],
            ["hook", "--settings"],
            ["export", "--format"],
        ]:
            values = self.offers(*words, "")[1]
            self.assertGreater(len(values), 1, words)
            for value in values:
                self.sysalibi(*words, value)

    def test_a_missing_case_is_not_created_and_control_bytes_are_not_offered(self):
        self.assertEqual(self.offers("show", "--case", "absent.case", ""), ("nothing", []))
        self.assertFalse((self.folder / "absent.case").exists())
        table = self.write("more.csv", 'trajectory,score\n"x\x1b[2J\nrun",5\n')
        self.sysalibi("import", table)
        self.assertEqual(self.offers("show", "x"), ("nothing", []))


class ShellTest(CaseTest):
    def check(self, command, setup):
        shutil.which(command[0]) or unavailable(f"needs {command[0]}")
        self.write("a folder/log.jsonl", "")
        self.environment["PATH"] = f"{PROGRAM.parent}:{self.environment['PATH']}"
        terminal = Terminal(command, self.environment, self.folder, (160, 50))
        self.addCleanup(terminal.close)
        self.write("setup", setup + "\necho_words() { printf '<%s>' \"$@\"; echo .; }\n")
        terminal.type(". ./setup; echo_words ready\n")
        terminal.wait_for("<ready>")
        numbers = itertools.count()

        def complete(typed):
            """The words on the line after a Tab, as the shell would pass them."""
            number = next(numbers)
            terminal.type(f"sysalibi {typed}\t\x01echo_words {number} \n")
            line = re.compile(rf"<{number}><sysalibi>(.*>)\.")
            return line.search(terminal.wait_for(line))[1]

        for typed, expected in [
            ("reco", "<record>"),
            ("budget --aggr", "<budget><--aggregate>"),
            ("budget --rule str", "<budget><--rule><strict>"),
            ("budget --rule=str", "<budget><--rule=strict>"),
            ("budget --monitor judge:", "<budget><--monitor><judge:v2>"),
            ("show ", f"<show><{self.id}>"),
            ("list --dataset ev", f"<list><--dataset><{HOSTILE}>"),
            ("list --dataset evil\\ ", f"<list><--dataset><{HOSTILE}>"),
            ("list --case ~/b.case --dataset e",
             f"<list><--case><{self.home}/b.case><--dataset><elsewhere>"),
            ("import sco", "<import><scores.csv>"),
            ("import a\\ folder/l", "<import><a folder/log.jsonl>"),
            ("list --case=test.c", "<list><--case=test.case>"),
            ("record -- sha256s", "<record><--><sha256sum>"),
        ]:
            self.assertEqual(complete(typed), expected, typed)
        self.assertFalse((self.folder / "pwned").exists())

    def test_bash(self):
        self.check(["bash", "--norc"], f". '{ROOT}/packaging/sysalibi.bash'")

    def test_zsh(self):
        self.write("functions/_sysalibi", (ROOT / "packaging/sysalibi.zsh").read_text())
        self.check(["zsh", "-f"],
                   "bindkey -e; fpath=($PWD/functions $fpath); autoload compinit; compinit -u -D")
