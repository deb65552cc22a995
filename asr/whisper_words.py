"""From Whisper's tokens to timed words, and noticing when it repeats itself."""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from intentlab.asr.activity import FRAME, smoothed
from intentlab.asr.samples import RATE, Samples
from intentlab.core.store.utterances import Word
from intentlab.core.text.normalise import has_japanese

_LOOP_TOKENS, _LOOP_TURNS = 16, 3  # a loop has at least this many of each
_LONGEST_TURN = 40  # tokens
_UNHEARD = 1.5  # seconds
_UNFINISHED = "\ufffd"  # a token may hold only some of a character's bytes


def before_loop(tokens: Sequence[int]) -> int:
    """If `tokens` end in a loop, how many to keep so as to go round it once. Otherwise 0."""
    for turn in range(1, _LONGEST_TURN + 1):
        span = turn * max(_LOOP_TURNS, math.ceil(_LOOP_TOKENS / turn))
        if span <= len(tokens) and tokens[-span:-turn] == tokens[turn - span :]:
            return len(tokens) - span + turn
    return 0


def quiet_middle(samples: Samples) -> int:
    """The quietest sample of the middle half."""
    power = _power(samples)
    quarter = len(power) // 4
    return (quarter + int(smoothed(power, 11)[quarter:-quarter].argmin())) * FRAME


def goes_on(samples: Samples, end: int) -> bool:
    """Whether much that is as loud as speech follows the sample `end`."""
    power = _power(samples)
    loud = power[end // FRAME :] > 0.03 * np.quantile(power, 0.9)
    return bool(end > RATE // 2 and loud.sum() * FRAME > _UNHEARD * RATE)


def starts(attention: NDArray[np.float32]) -> NDArray[np.int64]:
    """The frame at which each token begins, from attention by head, token and frame.

    This is dynamic time warping along the path of most attention (Radford et al. 2022).
    """
    weights = attention / (attention.sum(axis=2, keepdims=True) + 1e-12)
    weights = (weights - weights.mean(axis=1, keepdims=True)) / (
        weights.std(axis=1, keepdims=True) + 1e-12
    )
    gain = median_filter(weights, size=(1, 1, 7)).mean(axis=0, dtype=np.float64)
    # best[t, f] = max over entries e <= f of (best[t - 1, e - 1 or e] + gain[t, e..f]), which is
    # one running maximum once the gains are summed along the row.
    summed = gain.cumsum(axis=1)
    best, entries = summed[0], []
    for row, total in zip(gain[1:], summed[1:], strict=True):
        diagonal = np.concatenate([[-np.inf], best[:-1]])
        entering = np.maximum(best, diagonal) - total + row
        entries.append((entering, diagonal > best))
        best = total + np.maximum.accumulate(entering)
    found, frame = [], gain.shape[1] - 1
    for entering, stepped in reversed(entries):
        found.append(int(entering[: frame + 1].argmax()))
        frame = found[-1] - int(stepped[found[-1]])
    return np.array([0, *reversed(found)])


def group(
    tokens: Sequence[int],
    spell: Callable[[list[int]], str],
    times: NDArray[np.float64],
    log_probabilities: Sequence[float],
) -> list[Word]:
    """`times` has each token's start, and then the end. Japanese, with no spaces, goes by token."""
    words: list[Word] = []
    first, spaced = 0, True
    for last in range(1, len(tokens) + 1):
        piece = spell(list(tokens[first:last]))
        if piece.endswith(_UNFINISHED) and last - first < 4 and last < len(tokens):
            continue
        text = piece.replace(_UNFINISHED, "").strip()
        sureness = round(math.exp(min(log_probabilities[first:last])), 3)
        word, first = Word(text, float(times[first]), float(times[last]), sureness), last
        spaced |= piece[:1].isspace()
        if not text:
            continue
        before = words[-1] if words else None
        if before and not spaced and not _spoken(text):  # the pause that it marks is not the word's
            words[-1] = before._replace(text=before.text + text)
        elif before and not spaced and not (has_japanese(text) and _spoken(before.text)):
            confidence = min(sureness, before.confidence or 1)
            words[-1] = Word(before.text + text, before.start, word.end, confidence)
        else:
            words.append(word)
        spaced = False
    return [word for word in words if _spoken(word.text)]


def _power(samples: Samples) -> Samples:
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    power: Samples = np.square(frames).mean(axis=1)
    return power


def _spoken(text: str) -> bool:
    return any(character.isalnum() for character in text)
