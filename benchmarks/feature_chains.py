"""Builds random chains of ordinary features, and judges each step and the STEP and STL files.

    python benchmarks/feature_chains.py 300 [--first 0] [--results FOLDER]

right                     every step is the right solid, and both files read back as it
refused                   with a diagnostic, and plain CadQuery doesn't build that step rightly either
refused though possible   plain CadQuery builds that step rightly, or a sound solid couldn't be written
wrong                     a step, its measured volume or a file is wrong, with no diagnostic
crashed                   the worker ended, or pacdsl itself failed
hung                      no answer within 15 s, both by the clock and of CPU
unjudged                  the judge's own mesher or reader failed

The plan of each bad seed is printed. The exit status is 1 if any chain was wrong, crashed or hung.
"""

import sys

from seeds import tally

VERDICTS = ("right", "refused", "refused though possible", "wrong", "crashed", "hung", "unjudged")


def make_judge(if_lost):
    from pacdsl.runtimes.worker.process import Worker
    from tests.feature_chains.chains import random_chain
    from tests.feature_chains.judge import judge

    worker = Worker()
    worker.run({"source": "output block = box(x=1, y=1, z=1)"})
    return lambda seed: judge(random_chain(seed), worker.run, if_lost)


def plan(seed, verdict):
    from tests.feature_chains.chains import plan_of, random_chain

    return "" if verdict == "refused" else plan_of(random_chain(seed)) + "\n"


if __name__ == "__main__":
    counts = tally(__doc__, make_judge, VERDICTS, seconds=15, plan=plan)
    sys.exit(1 if counts["wrong"] + counts["crashed"] + counts["hung"] else 0)
