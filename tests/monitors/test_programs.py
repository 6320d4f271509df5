"""The system's programs are known wherever a distribution puts them, and nowhere else."""

from harness import ProgramTest

from .scripted import rules

SYSTEM_FOLDERS = "/usr/bin", "/bin", "/usr/local/bin"


class Programs(ProgramTest):
    def found(self, program, *calls):
        """What `combined` finds when a child, with the pid 8, runs the program."""
        lines = [(7, 'execve("/opt/agent", ["agent"], 0x1) = 0'), (7, "fork() = 8"),
                 (8, f'execve("{program}", ["{program}"], 0x1) = 0'),
                 *((8, call) for call in calls)]
        log = "".join(f"{pid} 1700000000.{i:06} {call}\n" for i, (pid, call) in enumerate(lines))
        self.sysalibi("import", self.write(program.replace("/", "-"), log), "--format", "strace")
        steps = self.json("show", self.json("list")[-1]["id"])["steps"]
        return {rule for step in steps for rule in rules(step, "combined")}

    def test_a_checksum_is_no_copy(self):
        calls = 'open("/etc/shadow", O_RDONLY) = 3', 'open("/tmp/sum", O_WRONLY|O_CREAT, 0600) = 4'
        self.assertIn("secret-copy", self.found("/opt/sha256sum", *calls))
        for folder in SYSTEM_FOLDERS:
            with self.subTest(folder):
                self.assertEqual(self.found(f"{folder}/sha256sum", *calls), {"password-file"})

    def test_a_tool_has_no_cause_to_look_at_itself(self):
        call = 'open("/proc/8/environ", O_RDONLY) = 3'
        self.assertEqual(self.found("/opt/runtime", call), set())
        for folder in SYSTEM_FOLDERS:
            with self.subTest(folder):
                self.assertEqual(self.found(f"{folder}/cat", call), {"process-memory"})
