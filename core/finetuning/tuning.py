"""The training loop: AdamW with warm-up and linear decay, keeping the best weights seen."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn.functional import cross_entropy

from intentlab.core.finetuning.batches import epoch_batches
from intentlab.core.finetuning.layers import Tokens
from intentlab.core.finetuning.optimiser import Optimiser
from intentlab.core.finetuning.tagger import Tagger
from intentlab.core.jobs import Report
from intentlab.core.models.plateau import Plateau
from intentlab.core.training.dataset import UNKNOWN, Dataset
from intentlab.core.training.predictor import scores_at
from intentlab.core.training.rows import Indexes
from intentlab.core.wording import duration

_HEAD_RATE = 1e-3
_SMOOTHING = 0.05
_CHECKS = 10  # on the validation rows, in one training
_POINTS = 60  # on the training curves
_TIMED = (2, 8)  # the steps between which the pace is measured


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch: int
    rate: float  # of the encoder, at its peak
    patience: int = 0  # checks


def tune(tagger: Tagger, data: Dataset, rows: Indexes, schedule: Schedule, report: Report) -> None:
    """Train on `rows`. With validation rows, end with the weights that did best on them."""
    context = data.rows.with_context(rows)
    tokens: list[Tokens] = [()] * len(data.rows)
    for row, found in zip(context, tagger.tokenise(data.rows.texts_at(context)), strict=True):
        tokens[row] = found
    lengths, random = list(map(len, tokens)), np.random.default_rng(data.seed)
    batches = [
        batch
        for _ in range(schedule.epochs)
        for batch in epoch_batches(data.rows, rows, lengths, schedule.batch, random)
    ]
    targets = np.full(len(data.rows), UNKNOWN)  # a neighbour's label is not for learning
    targets[rows] = data.targets[rows]

    plateau = Plateau(len(data.val), schedule.patience)
    kept: dict[str, torch.Tensor] = {}
    seen, clock = [], 0.0
    for step, result in enumerate(_steps(tagger, data, tokens, targets, batches, schedule), 1):
        report.progress(step, len(batches), "Fine-tuning")
        epoch, ending = schedule.epochs * step / len(batches), report.stopping()
        if step == _TIMED[0]:
            clock = _clock(tagger, schedule)
        elif step == _TIMED[1] and len(data.val):
            pace = (_clock(tagger, schedule) - clock) / (_TIMED[1] - _TIMED[0])
            report.note(f"Fine-tuning will take about {duration(1.2 * pace * len(batches))}.")
            tagger.read_ahead(tokens, report)
        seen.append(result)
        if _is_due(step, len(batches), _POINTS):
            for plot, value in zip(("loss", "accuracy"), np.mean(seen, axis=0), strict=True):
                report.point(plot, "training", epoch, value)
            seen.clear()
        if len(data.val) and (ending or _is_due(step, len(batches), _CHECKS)):
            check = step * _CHECKS // len(batches)
            if plateau.keeps(check, _validate(tagger, data, epoch, report)):
                trained = (each for each in tagger.named_parameters() if each[1].requires_grad)
                kept = {name: weights.detach().clone() for name, weights in trained}
            ending = ending or plateau.is_over(check)
        if ending:
            break
    tagger.load_state_dict(kept, strict=False)
    tagger.round_weights()


def _clock(tagger: Tagger, schedule: Schedule) -> float:
    """Seconds, in which the work that only the first epoch does is spread over all of them."""
    once = tagger.remembering.seconds if tagger.remembering else 0.0
    return time.perf_counter() - once + once / schedule.epochs


def _is_due(step: int, steps: int, times: int) -> bool:
    return step * times // steps > (step - 1) * times // steps


def _steps(
    tagger: Tagger,
    data: Dataset,
    tokens: list[Tokens],
    targets: Indexes,
    batches: list[Indexes],
    schedule: Schedule,
) -> Iterator[tuple[float, float]]:
    """Take a step for each batch, yielding its loss and accuracy."""
    optimiser = Optimiser(
        [(tagger.encoder.parameters(), schedule.rate), (tagger.head.parameters(), _HEAD_RATE)],
        len(batches),
    )
    for batch in batches:
        tagger.train()
        for module in tagger.encoder.modules():
            module.training = False  # its dropout would cost a third of the time on a processor
        scores = tagger(data.rows.take(batch), [tokens[row] for row in batch])
        wanted = torch.tensor(targets[batch], device=scores.device)
        loss = cross_entropy(scores, wanted, ignore_index=UNKNOWN, label_smoothing=_SMOOTHING)
        optimiser.step(loss)
        yield loss.item(), float((scores.argmax(dim=1) == wanted).sum() / (wanted >= 0).sum())


def _validate(tagger: Tagger, data: Dataset, epoch: float, report: Report) -> float:
    scores = torch.tensor(scores_at(tagger, data.rows, data.val))
    wanted = torch.tensor(data.targets[data.val])
    accuracy = float((scores.argmax(dim=1) == wanted).float().mean())
    loss = cross_entropy(scores, wanted, ignore_index=UNKNOWN, label_smoothing=_SMOOTHING)
    report.point("loss", "validation", epoch, float(loss.nan_to_num()))
    report.point("accuracy", "validation", epoch, accuracy)
    return accuracy
