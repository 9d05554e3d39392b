"""Run in AIFeynman's environment: its network and its scores, before and after our speed-ups."""

import json
import runpy
import sys
from pathlib import Path

import aifeynman.sklearn
import numpy as np
import torch
from aifeynman import S_gradient_decomposition

X = np.random.default_rng(0).uniform(1, 5, (40, 3))
y = X[:, 0] / (X[:, 1] + X[:, 2])


def steps(folder):
    (folder / "results").mkdir(parents=True)
    np.savetxt(folder / "rows", np.c_[X, y])
    torch.manual_seed(0)
    np.random.seed(0)  # noqa: NPY002 - the package draws from the global generator
    network = aifeynman.sklearn.NN_train(f"{folder}/", "rows", 10, og_pathdir=f"{folder}/")
    (saved,) = folder.rglob("*.h5")
    rows = torch.Tensor(X), torch.Tensor(y), network
    scores = S_gradient_decomposition.filter_decompositions_relative_scoring(*rows)
    return {
        "weights": torch.cat([part.ravel() for part in torch.load(saved).values()]).tolist(),
        "scores": [score for score, _ in sorted(scores, key=lambda pair: pair[1])],
        "directions": S_gradient_decomposition.extract_gradients(*rows, (1, 2), 20).tolist(),
    }


before = steps(Path("before"))
runpy.run_path(sys.argv[1])["install"]()
Path("steps.json").write_text(json.dumps([before, steps(Path("after"))]), encoding="utf-8")
