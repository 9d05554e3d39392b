"""Comparisons of trees: training against held-out scores, searches, and bias against variance."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure

from biasvar.plots import theme
from biasvar.plots.sweeps import number_line, validation_curve


def train_and_test(scores: pd.DataFrame, score: str, title: str) -> Figure:
    """A line for each ``model``, from its ``train`` errors to its ``test`` errors."""
    models = scores.groupby("model", sort=False)
    fig, ax = theme.figure(theme.literal(title), height=1.5 + 0.5 * models.ngroups)
    sides = {"train": ("training error", "s", -0.12), "test": ("test error", "o", 0.12)}
    for row, (_, part) in enumerate(models):
        ax.plot(part[["train", "test"]].mean(), [row - 0.12, row + 0.12], color=theme.NOISE)
        for side, (name, marker, shift) in sides.items():
            values = part[side]
            style = {"color": theme.LINES[side]["color"], "alpha": 0.7, "label": name}
            ax.plot(values, np.full(len(values), row + shift), marker, **style)
            place = (values.mean(), row + 2.6 * shift)
            ax.text(*place, f"{values.mean():.3f}", ha="center", va="center", size=8)
    ax.set_yticks(range(models.ngroups), [theme.literal(name) for name, _ in models])
    ax.set(ylim=(models.ngroups - 0.45, -0.55), xlabel=score)
    ax.grid(axis="x")
    theme.legend_row(fig, ax)
    fig.set_label("For each model, a line from its training errors to its test errors.")
    return fig


def learning_curves(curves: Mapping[str, pd.DataFrame], score: str, title: str) -> Figure:
    """A panel for each model's ``learning_scores``, which are negated errors."""
    fig, axes = theme.figure(theme.literal(title), 2, 2, height=4.8, sharex=True, sharey=True)
    for ax, (name, scores) in zip(axes.flat, curves.items(), strict=True):
        across = "training observations"
        validation_curve(scores, across, score, log=True, mark=False, negate=True, ax=ax)
        ax.set_title(theme.literal(name))
        ax.label_outer()
    theme.legend_row(fig, axes[0, 0])
    fig.set_label("For each model, training and validation error against the training set size.")
    return fig


def validation_curves(
    sweeps: Mapping[str, pd.DataFrame], score: str, title: str, *, negate: bool, baseline: float
) -> Figure:
    """A panel for each of four sweeps, on logarithmic axes that all run from simple to complex."""
    fig, axes = theme.figure(theme.literal(title), 2, 2, height=5.4, sharey=True)
    for ax, (name, scores) in zip(axes.flat, sweeps.items(), strict=True):
        validation_curve(scores, name, score, log=True, negate=negate, baseline=baseline, ax=ax)
        ax.set_title(ax.get_legend_handles_labels()[1][-1])
        ax.get_lines()[-1].set_label("best value")
        if not name.startswith("max_"):
            ax.invert_xaxis()
        ax.set_xlabel(f"{name}  (larger trees →)")
    for ax in axes[:, 1]:
        ax.set_ylabel("")
    theme.legend_row(fig, axes[0, 0])
    fig.set_label("Four validation curves, each with its best value marked by a star.")
    return fig


def search_map(summary: pd.DataFrame, across: str, down: str, score: str, title: str) -> Figure:
    """Validation errors on a grid of two hyperparameters, from ``summarise`` of negated errors."""
    named = summary.assign(**{name: list(map(str, summary[name])) for name in (across, down)})
    grid = named.pivot_table("validation", down, across, sort=False)
    fig, ax = theme.figure(theme.literal(title), height=3)
    image = ax.imshow(grid, cmap="Greens", norm=PowerNorm(3), aspect="auto")
    for (row, column), value in np.ndenumerate(grid):
        colour = "white" if image.norm(value) > 0.65 else theme.INK
        ax.text(column, row, f"{-value:.4f}", ha="center", va="center", color=colour, size=8)
    ax.set_xticks(range(grid.shape[1]), grid.columns)
    ax.set_yticks(range(grid.shape[0]), grid.index)
    ax.set(xlabel=across, ylabel=down, title=f"Validation {score} (lower and darker is better)")
    fig.set_label("A shaded grid of validation errors, by two hyperparameters.")
    return fig


def moving_optima(sweeps: Mapping[str, pd.DataFrame], score: str, title: str) -> Figure:
    """For each sweep of negated errors: each fold's curve with its minimum, and their mean."""
    fig, axes = theme.figure(theme.literal(title), 1, len(sweeps), 3.4, sharey=True, squeeze=False)
    for ax, (name, scores) in zip(axes.flat, sweeps.items(), strict=True):
        curves = -scores.pivot_table("validation", "value", "fold", sort=False)
        ax.plot(curves, color=theme.NOISE, linewidth=0.4)[0].set_label("one fold")
        ax.plot(curves.idxmin(), curves.min(), "o", color=theme.INK, ms=2.5, label="its minimum")
        ax.plot(curves.mean(axis=1), label="mean of all folds", **theme.LINES["test"])
        ax.set_xlabel(name)
        number_line(ax, curves.index.to_numpy(), log=True)
    axes[0, 0].set_ylabel(f"validation {score}")
    theme.legend_row(fig, axes[0, 0])
    fig.set_label("Panels of thin validation curves, with a dot at the minimum of each.")
    return fig


def components_by_depth(
    panels: Mapping[str, pd.DataFrame], labels: Mapping[str, str], loss: str, title: str
) -> Figure:
    """A panel for each result of ``decompose_depths``, with a line for each key of ``labels``."""
    fig, axes = theme.figure(theme.literal(title), 1, len(panels), 3.2, sharey=True, squeeze=False)
    styles = theme.LINES | {
        "net_variance": {"color": theme.VARIANCE, "linestyle": ":"},
        "noise": {"color": theme.MUTED, "linestyle": ":"},
    }
    for ax, (name, components) in zip(axes.flat, panels.items(), strict=True):
        for component, label in labels.items():
            # The corrected squared bias can fall below zero by chance.
            mean, style = (
                components[component].clip(lower=0 if component == "bias" else None),
                styles[component],
            )
            ax.plot(components["depth"], mean, label=label, markersize=3, **style)
            if f"{component}_se" in components:
                low, high = (mean + sign * components[f"{component}_se"] for sign in (-1, 1))
                ax.fill_between(
                    components["depth"], low, high, color=style["color"], alpha=0.15, lw=0
                )
        ax.set(xlabel="max_depth (logarithmic scale)", title=theme.literal(name))
        number_line(ax, components["depth"].to_numpy(), log=True)
        ax.grid(axis="y")
    axes[0, 0].set_ylabel(loss)
    theme.legend_row(fig, axes[0, 0])
    fig.set_label("The error and its components against the depth of the trees.")
    return fig
