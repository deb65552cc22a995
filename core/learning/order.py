"""What to label next: typical and diverse rows at the start, then uncertain ones."""

import numpy as np

from intentlab.core.learning.features import SAMPLE, Features, likeness
from intentlab.core.training.rows import ALONE, Indexes, Rows, Scores

START = 20  # labels before which the model's uncertainty says little
HEAD = 400  # rows at the front of the queue that are compared with each other
_POOL = 1_500  # rows among which typical ones are sought
_SPREAD = 50  # rows at the very front that are kept unlike each other
_AROUND, _THEIR_SHARE = 10, 0.4  # neighbours, and the weight of their margins in a row's
_NEAR = 0.7  # the likeness from which a row begins to repeat another


def margins(scores: Scores) -> Scores:
    """The lead of the best class over the second: small where a label would teach most."""
    top = np.partition(scores, -2, axis=1)
    lead: Scores = top[:, -1] - top[:, -2]
    return lead


def twins(rows: Rows) -> Indexes:
    """For each row, the first with the same text. In a sequence, context makes each its own."""
    firsts: dict[str, int] = {}
    found = [firsts.setdefault(text.lower(), row) for row, text in enumerate(rows.texts)]
    return np.where(rows.sequences == ALONE, found, np.arange(len(rows)))


def typical(features: Features, waiting: Indexes, taught: Indexes, seed: int) -> Indexes:
    """Rows that stand for the most others which no label stands for yet (facility location)."""
    # Drawn by row and not by place in `waiting`, so that one more label leaves the pool as it was.
    draws = np.random.default_rng(seed).random(len(features))
    pool = waiting[np.argsort(draws[waiting])[:_POOL]]
    alike = likeness(features[pool], features[pool])
    covered = likeness(features[pool], features[taught[-_POOL:]]).max(axis=1, initial=0)
    chosen: list[int] = []
    for _ in range(min(START, len(pool))):
        gains = np.maximum(alike, covered).sum(axis=1)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, alike[chosen[-1]])
    return pool[chosen]


def uncertain(features: Features, waiting: Indexes, margin: Scores, twin: Indexes) -> Indexes:
    """`waiting` by margin, with repeated texts last and no near-duplicates together in front."""
    queue = waiting[np.argsort(margin[waiting], kind="stable")]
    first = np.zeros(len(queue), np.bool_)
    first[np.unique(twin[queue], return_index=True)[1]] = True
    distinct = queue[first]
    head = distinct[:HEAD]
    sureness = _among_neighbours(features, head, distinct, margin)
    repeats = (likeness(features[head], features[head]) - _NEAR).clip(0)
    burden = np.zeros(len(head), np.float32)
    chosen: list[int] = []
    for _ in range(min(_SPREAD, len(head))):
        chosen.append(int((sureness + burden).argmin()))
        burden = np.maximum(burden, repeats[chosen[-1]])
        burden[chosen[-1]] = np.inf
    return np.concatenate([head[chosen], np.delete(distinct, chosen), queue[~first]])


def _among_neighbours(features: Features, head: Indexes, rows: Indexes, margin: Scores) -> Scores:
    """The margins of `head`, mixed with their neighbours': a lone oddity would teach little."""
    if len(rows) <= _AROUND:
        return margin[head]
    rows = rows[:: len(rows) // SAMPLE + 1]
    nearest = np.argpartition(-likeness(features[head], features[rows]), _AROUND)[:, :_AROUND]
    theirs = margin[rows[nearest]].mean(axis=1)
    return np.asarray(margin[head] + _THEIR_SHARE * (theirs - margin[head]))
