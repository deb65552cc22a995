"""Dividing labelled rows into training, validation and test, where the user has not.

A sequence stays on one side, and so do stand-alone rows with the same text. Groups are drawn in
the order of a seeded hash, so adding labels leaves nearly every earlier row where it was.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from intentlab.core.store.snapshot import NO_SPLIT, TEST, VAL
from intentlab.core.text.normalise import fold
from intentlab.core.training.corpus import Corpus
from intentlab.core.training.rows import ALONE, Indexes
from intentlab.core.wording import count

TEST_SHARE = 0.2
VAL_SHARE = 0.1
_BLOCKS = 10  # that a lone sequence is cut into


@dataclass(frozen=True)
class Split:
    """Ascending indexes into a corpus, all of labelled rows."""

    train: Indexes
    val: Indexes
    test: Indexes
    borrowed_val: bool  # the validation rows are training rows, set aside for a while
    notes: tuple[str, ...] = ()


def make_split(corpus: Corpus, seed: int) -> Split:
    return _on_read_labels(corpus, lambda read: [_split(read, seed)])[0]


def make_folds(corpus: Corpus, folds: int, seed: int) -> list[Split]:
    """Cross-validation: each label that a person read is tested once, whatever its split."""
    return _on_read_labels(corpus, lambda read: _folds(read, folds, seed))


def _on_read_labels(corpus: Corpus, divide: Callable[[Corpus], list[Split]]) -> list[Split]:
    """Suggestions accepted in bulk are only trained on, since any model would agree with them."""
    given = (corpus.splits == TEST) | (corpus.splits == VAL)
    accepted = np.isin(corpus.ids, corpus.accepted) & (corpus.labels > 0) & ~given
    if accepted.any():
        splits = divide(replace(corpus, labels=corpus.labels * ~accepted))
        if splits and all(len(split.test) for split in splits):
            return [_with_accepted(corpus, each, np.flatnonzero(accepted)) for each in splits]
    return divide(corpus)


def _with_accepted(corpus: Corpus, split: Split, accepted: Indexes) -> Split:
    held, sequences = np.concatenate([split.val, split.test]), corpus.rows.sequences
    closed = np.setdiff1d(sequences[held], np.append(sequences[split.train], ALONE))
    free = _without_twins(corpus, accepted[~np.isin(sequences[accepted], closed)], held)
    notes = split.notes
    if left := len(accepted) - len(free):
        what = count(left, "accepted suggestion")
        notes += (f"Left out {what}, whose sequence or text is among the held-out rows.",)
    return replace(split, train=np.union1d(split.train, free), notes=notes)


def _split(corpus: Corpus, seed: int) -> Split:
    labelled = corpus.labels > 0
    test = np.flatnonzero(labelled & (corpus.splits == TEST))
    rest = np.flatnonzero(labelled & (corpus.splits != TEST) & (corpus.splits != VAL))
    notes = []
    if not len(test):
        unassigned = rest[corpus.splits[rest] == NO_SPLIT]
        # Rows marked `train` are held out only if there are too few others to make a test of.
        pool = unassigned if len(unassigned) >= TEST_SHARE * len(rest) else rest
        test = _hold_out(corpus, pool, TEST_SHARE, seed)
        test = _without_twins(corpus, test, np.setdiff1d(np.flatnonzero(labelled), pool))
        rest = np.setdiff1d(rest, test)
        if len(test) and len(set(corpus.rows.sequences[pool]) - {ALONE}) == 1:
            notes.append("There is one labelled sequence, so it is split by contiguous blocks.")
    return _with_validation(corpus, rest, test, seed, tuple(notes))


def _with_validation(
    corpus: Corpus, train: Indexes, test: Indexes, seed: int, notes: tuple[str, ...] = ()
) -> Split:
    """Use the given validation rows, or else borrow some from `train`."""
    given = np.flatnonzero((corpus.labels > 0) & (corpus.splits == VAL))
    given = np.setdiff1d(given, np.concatenate([train, test]))
    if len(given):
        return Split(train, given, test, False, notes)
    val = _hold_out(corpus, train, VAL_SHARE, seed + 1)
    return Split(np.setdiff1d(train, val), val, test, True, notes)


def _folds(corpus: Corpus, folds: int, seed: int) -> list[Split]:
    labelled = np.flatnonzero(corpus.labels > 0)
    parts: list[list[int]] = [[] for _ in range(folds)]
    for groups in _groups(corpus, labelled, seed):
        for group in groups:
            min(parts, key=len).extend(group.tolist())
    tests = [np.sort(part) for part in parts if part]
    return [_with_validation(corpus, np.setdiff1d(labelled, test), test, seed) for test in tests]


def _groups(corpus: Corpus, pool: Indexes, seed: int) -> list[list[Indexes]]:
    """The rows that must stay together, in seeded order, in one list for each stratum.

    Stand-alone rows have a stratum for each intent, and the sequences share one.
    """
    members: defaultdict[str, list[int]] = defaultdict(list)
    sequences = corpus.rows.sequences
    for row in pool.tolist():
        sequence = int(sequences[row])
        alone = sequence == ALONE
        members[_key(corpus, row) if alone else f"\n{sequence}"].append(row)
    groups = [np.array(rows) for rows in members.values()]
    ordered = [group for group in groups if sequences[group[0]] != ALONE]
    if len(ordered) == 1:
        groups = [group for group in groups if group is not ordered[0]]
        groups += np.array_split(ordered[0], min(_BLOCKS, len(ordered[0])))

    def rank(group: Indexes) -> bytes:
        first = int(group[0])
        name = _key(corpus, first) if sequences[first] == ALONE else str(corpus.ids[first])
        return hashlib.blake2b(f"{seed} {name}".encode(), digest_size=8).digest()

    strata: defaultdict[int, list[Indexes]] = defaultdict(list)
    for group in sorted(groups, key=rank):
        strata[int(corpus.labels[group[0]]) if sequences[group[0]] == ALONE else 0].append(group)
    return [strata[stratum] for stratum in sorted(strata)]


def _hold_out(corpus: Corpus, pool: Indexes, share: float, seed: int) -> Indexes:
    """About `share` of `pool`, in whole groups, and never the whole of a stratum."""
    strata = _groups(corpus, pool, seed)
    held: list[Indexes] = []
    spare: list[Indexes] = []
    owed = 0.0  # carried from one stratum to the next, so that small ones take turns
    for groups in strata:
        owed += share * sum(map(len, groups))
        skipped: list[Indexes] = []
        for group in groups:
            if len(group) <= 2 * owed and (skipped or group is not groups[-1]):
                held.append(group)
                owed -= len(group)
            else:
                skipped.append(group)
        spare += skipped if len(skipped) > 1 else []
    # With a few large groups, too much held out is better than next to nothing.
    size, smallest = sum(map(len, held)), min(spare, key=len, default=None)
    if smallest is not None and size < share * len(pool) / 2:
        held += [smallest] if not size or 2 * (size + len(smallest)) <= len(pool) else []
    return np.sort(np.concatenate(held)) if held else pool[:0]


def _key(corpus: Corpus, row: int) -> str:
    return fold(corpus.rows.texts[row])


def _without_twins(corpus: Corpus, test: Indexes, kept: Indexes) -> Indexes:
    """Leave out of `test` the stand-alone texts that the user has also put on the other side."""
    alone = corpus.rows.sequences == ALONE
    taken = {_key(corpus, row) for row in kept[alone[kept]].tolist()}
    twins = [alone[row] and _key(corpus, row) in taken for row in test.tolist()]
    return np.delete(test, np.flatnonzero(twins))
