"""A model and its optimiser, on one process or several."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import torch
from accelerate import PartialState
from torch.nn.parallel import DistributedDataParallel

from useevents.hardware import PRECISIONS, choose_precision
from useevents.training.models.losses import Pair, TokenLosses
from useevents.training.models.run_record import Machine

WEIGHT_DECAY = 0.01
MAX_GRADIENT_NORM = 1.0


class Learner:
    def __init__(self, model: Any, processes: PartialState, machine: Machine) -> None:
        self._device = processes.device
        self._processes = processes.num_processes
        self.model = model.to(self._device)
        self.precision = choose_precision(machine.precision, self._device)
        self._losses = TokenLosses(model, tokens_per_pass=machine.tokens_per_pass)
        self._parallel = (
            DistributedDataParallel(self._losses, broadcast_buffers=False) if self._processes > 1 else None
        )
        groups = [
            {"params": [p for p in model.parameters() if p.dim() > 1], "weight_decay": WEIGHT_DECAY},
            {"params": [p for p in model.parameters() if p.dim() <= 1], "weight_decay": 0.0},
        ]
        self._optimiser = torch.optim.AdamW(groups, fused=True)
        self._scaler = torch.amp.GradScaler(self._device.type, enabled=self.precision == "fp16")

    def step(self, pairs: Sequence[Pair], learning_rate: float) -> tuple[float, float]:
        """Learn from this process's share of a batch. Gives the whole batch's loss and gradient norm."""
        self._losses.train()
        (tokens,) = self.summed(sum(len(pair.label) for pair in pairs))
        passes = list(self._losses.passes(pairs))
        total = torch.zeros((), device=self._device)
        for group in passes:
            with self._parallel.no_sync() if self._parallel and group is not passes[-1] else nullcontext():
                with self._autocast():
                    loss = (self._parallel or self._losses)([pairs[at] for at in group]).sum() / tokens
                # Gradients are averaged over the processes, and each token should count once.
                self._scaler.scale(loss * self._processes).backward()
            total += loss.detach()
        self._scaler.unscale_(self._optimiser)
        norm = torch.nn.utils.clip_grad_norm_(self.model.parameters(), MAX_GRADIENT_NORM)
        for parameters in self._optimiser.param_groups:
            parameters["lr"] = learning_rate
        self._scaler.step(self._optimiser)
        self._scaler.update()
        self._optimiser.zero_grad()
        return self.summed(total.item())[0], norm.item()

    def validate(self, pairs: Sequence[Pair]) -> float:
        """The loss per token over every process's share."""
        self._losses.eval()
        with self._autocast():
            scores = self._losses.score(pairs)
        loss, tokens = self.summed(sum(loss for loss, _ in scores), sum(tokens for _, tokens in scores))
        return loss / tokens

    def summed(self, *values: float) -> list[float]:
        """Each value added up over the processes."""
        if self._processes == 1:
            return list(values)
        totals = torch.tensor(values, dtype=torch.double, device=self._device)
        torch.distributed.all_reduce(totals)
        return totals.tolist()

    def state(self) -> dict[str, Any]:
        return {
            "model": self.model.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "scaler": self._scaler.state_dict(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        self._optimiser.load_state_dict(state["optimiser"])
        if state["scaler"]:
            self._scaler.load_state_dict(state["scaler"])

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self._device.type, PRECISIONS[self.precision], enabled=self.precision != "fp32")
