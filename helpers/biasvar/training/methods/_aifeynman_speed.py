"""The same arithmetic as four steps of AI Feynman, which spend most of a fit on single rows."""

from types import SimpleNamespace
from typing import Any
from unittest import mock

import aifeynman.sklearn
import numpy as np
import torch
from aifeynman import S_gradient_decomposition, S_NN_train
from torch.utils import data


def install() -> None:
    S_NN_train.utils = SimpleNamespace(TensorDataset=data.TensorDataset, DataLoader=_batches)
    aifeynman.sklearn.NN_train = _train_then_save
    S_gradient_decomposition.draw_samples = _mixed_rows
    S_gradient_decomposition.score_consistency = _common_direction


def _batches(rows: Any, batch_size: int, shuffle: bool) -> Any:
    """The shuffled batches of ``DataLoader``, each taken in one step."""
    order = data.BatchSampler(data.RandomSampler(rows), batch_size, drop_last=False)
    return data.DataLoader(rows, batch_size=None, sampler=order)


def _train_then_save(*args: Any, **options: Any) -> Any:
    """The package writes the network's weights after every epoch, and reads only the last."""
    weights: dict[str, Any] = {}
    with mock.patch.object(torch, "save", lambda state, path: weights.update({path: state})):
        network = S_NN_train.NN_train(*args, **options)
    for path, state in weights.items():
        torch.save(state, path)
    return network


def _mixed_rows(X: Any, y: Any, model: Any, held: Any, count: int, point: int) -> Any:
    """Rows whose cells each come from a random row of ``X``, but from ``point`` in ``held``."""
    sources = torch.randint(len(X), (count, X.shape[1]), device=X.device)
    sources[:, list(held)] = int(point)
    return X.gather(0, sources)


def _common_direction(gradients: Any) -> tuple[Any, Any]:
    """The mean squared cosine of ``gradients`` with their principal axis, and that axis."""
    rows = gradients.cpu().numpy()
    units = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    axes = np.linalg.eig(units.T @ units)[1]
    agreement = np.mean((units @ axes) ** 2, axis=0)
    return agreement.max(), axes[:, agreement.argmax()]
