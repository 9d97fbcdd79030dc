"""Time claimbench beside its peers, in one run. Exits 1 if a target is missed.

Set CLAIMBENCH_DATA to time the real data, and run nothing else meanwhile.
"""

import argparse
import sys
from pkgutil import resolve_name

from claimbench.support import markup
from claimbench.support.environment import current_environment

# Named rather than imported, so that each needs only its own peers.
BENCHMARKS = {
    "harness": "timings.harness:measure",
    "auc": "timings.comparison:paired_auc",
    "compare": "timings.comparison:million_rows",
    "patches": "timings.inputs:patches",
    "cifar": "timings.inputs:cifar",
    "epoch": "timings.training:dct_epoch",
    "vit": "timings.training:vit_steps",
    "captured": "timings.training:captured_steps",
    "sift": "timings.sift:measure",
    "codebook": "timings.codebook:measure",
    "scale": "timings.scale:measure",
    "k-sweep": "timings.k_sweep:measure",
}


def main(names: list[str]) -> int:
    print(current_environment().hardware, current_environment().settings, end="\n\n")
    missed = False
    for name in names:
        results = list(resolve_name(BENCHMARKS[name])())
        rows = [
            {
                name: result.what,
                "Measured": result.measured,
                "Target": result.target if result.met else f"{result.target} (missed)",
            }
            for result in results
        ]
        print(markup.table(rows), end="\n\n", flush=True)
        missed |= not all(result.met for result in results)
    return int(missed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=list(BENCHMARKS), default=list(BENCHMARKS))
    sys.exit(main(parser.parse_args().only))
