"""The README and docs/ hang together, and keep up with the program."""

import re
import unittest

from harness import ROOT
from harness.usage import all_help

README = ROOT / "README.md"
PAGES = sorted(ROOT.glob("docs/*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def first_cells(page):
    return " ".join(re.findall(r"^\| ([^|]*)", prose(page), re.M))


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


class Manual(unittest.TestCase):
    def test_every_relative_link_resolves(self):
        links = [(page, link) for page in (README, *PAGES)
                 for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", prose(page))]
        self.assertGreater(len(links), len(PAGES))
        broken = [(page.name, link) for page, link in links if not resolves(page, link)]
        self.assertEqual(broken, [])

    def test_every_page_is_in_the_readme_table(self):
        listed = re.findall(r"^\|.*\]\(docs/(.*?)\)", prose(README), re.M)
        self.assertCountEqual(listed, [page.name for page in PAGES])

    def test_every_command_has_a_row(self):
        listed = set(re.findall(r"`(\w+)`", first_cells(ROOT / "docs/commands.md")))
        self.assertEqual(set(all_help()) - listed, {""})

    def test_the_files_that_the_architecture_names_exist(self):
        named = re.findall(r"`((?:core|bpf|importers|tui|tests|scripts)/[\w./-]*)`",
                           prose(ROOT / "docs/architecture.md"))
        self.assertTrue(named)
        self.assertEqual([name for name in named if not (ROOT / name).exists()], [])
