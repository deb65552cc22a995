"""AdamW with warm-up and linear decay, for weights that may be held in bfloat16."""

from collections.abc import Iterable, Sequence

import torch
from torch import nn

_WARM_UP = 0.08  # of all steps

Group = tuple[Iterable[nn.Parameter], float]  # weights, and their peak rate


class Optimiser:
    """Steps too small for bfloat16 add up in float32 copies of the weights.

    Autocast does the same, but its copies cost a processor a third of the time and half the memory.
    """

    def __init__(self, groups: Sequence[Group], steps: int) -> None:
        self._exact: list[torch.Tensor] = []
        self._copied: list[tuple[nn.Parameter, torch.Tensor, torch.Tensor]] = []
        settings = []
        for weights, rate in groups:
            trained = [each for each in weights if each.requires_grad]
            exact = [w if w.dtype == torch.float32 else w.detach().float() for w in trained]
            self._copied += [
                (each, copy, torch.zeros_like(copy))  # the last is room for its gradient
                for each, copy in zip(trained, exact, strict=True)
                if copy is not each
            ]
            self._exact += exact
            settings.append({"params": exact, "lr": rate})
        self._adam = torch.optim.AdamW(settings, fused=True)
        warm_up = max(1, _WARM_UP * steps)
        self._rates = torch.optim.lr_scheduler.LambdaLR(
            self._adam, lambda step: min((step + 1) / warm_up, 1) * (1 - step / steps)
        )

    def step(self, loss: torch.Tensor) -> None:
        loss.backward()
        for weights, exact, room in self._copied:
            exact.grad = None if weights.grad is None else room.copy_(weights.grad)
            weights.grad = None
        nn.utils.clip_grad_norm_(self._exact, 1.0)
        self._adam.step()
        self._adam.zero_grad()
        self._rates.step()
        for weights, exact, _ in self._copied:
            weights.data.copy_(exact)
