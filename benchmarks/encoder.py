"""The fine-tuned encoder's accuracy and time. Name the cases to run: all take over an hour."""

import json
import statistics
import sys

from harness import corpus_project, intentlab, scratch, show

LARGER = ("--layers", 12, "--epochs", 6)
CASES = {  # corpus, options, seeds, target
    "trec": ("trec", (), 3, 92.1),
    "trec-larger": ("trec", LARGER, 3, 94.0),
    "maptask": ("maptask", (), 3, 77.0),
    "swda": ("swda", (), 1, 82.9),
}


def main():
    for case in sys.argv[1:] or CASES:
        corpus, options, seeds, target = CASES[case]
        with scratch() as folder:
            project = corpus_project(corpus, folder)
            done = [
                intentlab("train", project, "encoder", *options, "--seed", seed, "--json")
                for seed in range(seeds)
            ]
        scores = [round(100 * json.loads(each.output)["accuracy"], 1) for each in done]
        show(f"encoder, {case} {scores}", statistics.mean(scores), "%", at_least=target)
        limit = 300 if case == "trec" else None
        show("  whole command, slowest", max(each.seconds for each in done), "s", at_most=limit)
        show("  peak memory", max(each.megabytes for each in done), "MB")


if __name__ == "__main__":
    main()
