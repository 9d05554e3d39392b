import pandas as pd

from biasvar.srbench.stats.checks import recorded_errors as against_recorded


def by_algorithm(checked: pd.DataFrame) -> pd.DataFrame:
    """A row per algorithm, from the rows of ``against_recorded``."""
    marked = checked.assign(
        smooth=checked["agrees"].mask(checked["pole"]), dropped=checked["points_dropped"] > 0
    )
    table = marked.groupby("algorithm", as_index=False).agg(
        cells=("pole", "size"),
        poles=("pole", "sum"),
        dropped=("dropped", "sum"),
        agrees=("agrees", "mean"),
        smooth=("smooth", "mean"),
    )
    names = {"poles": "ruled by a pole", "dropped": "with points dropped"}
    return table.rename(columns=names | {"agrees": "agree", "smooth": "agree, if no pole"})
