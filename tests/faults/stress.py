"""Runs the tests of test_kills.py in turn on the release build, each time with the next seed."""

import argparse
import itertools
import random
import sys
import unittest

import harness


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    options = parser.parse_args()

    harness.PROGRAM = harness.RELEASE
    classes = unittest.defaultTestLoader.loadTestsFromName("faults.test_kills")
    kinds = itertools.cycle(test for tests in classes for test in tests)
    suite = unittest.TestSuite()
    for number, kind in zip(range(options.runs), kinds):
        test = type(kind)(kind.id().rpartition(".")[2])
        test.seed = options.seed + number
        suite.addTest(test)

    print(f"{options.runs} runs from SEED={options.seed}", flush=True)
    result = unittest.TextTestRunner(verbosity=2).run(suite)
    return 0 if result.wasSuccessful() and not result.skipped else 1


if __name__ == "__main__":
    sys.exit(main())
