"""Figures with sliders. Python draws up every state, and Vega-Lite shows the chosen one."""

from biasvar.plots.moving._figure import Axis, Layer, Moving, Panel, View
from biasvar.plots.moving._still import still

__all__ = ["Axis", "Layer", "Moving", "Panel", "View", "still"]
