"""What the study says of each algorithm, in one row."""

import pandas as pd

_STANDINGS = {"first": "lowest", "behind": "clearly higher", "unclear": "may be the lowest"}


def by_algorithm(gaps: pd.DataFrame, terms: pd.DataFrame, effects: pd.DataFrame) -> pd.DataFrame:
    """From ``gaps_to_leader``, ``larger_terms`` and ``noise_effects``; the most accurate first."""
    common = gaps[gaps["where"].eq("")]
    ranked = common.loc[common["measure"].eq("rmse"), "algorithm"]
    table = pd.DataFrame(index=pd.Index(dict.fromkeys([*ranked, *terms["algorithm"]]), dtype=str))
    for measure, column in ("rmse", "error"), ("root_variance", "variance"):
        verdicts = common[common["measure"].eq(measure)].set_index("algorithm")["verdict"]
        if verdicts.ne("behind").sum() > 1:  # the leader has a rival
            verdicts = verdicts.replace("first", "unclear")
        table[column] = verdicts.map(_STANDINGS)
    table["larger term"] = terms.set_index("algorithm")["larger"]
    table["scatter under noise"] = effects.set_index("algorithm")["verdict"].replace(
        "little", "hardly moves"
    )
    return table.dropna(axis=1, how="all").reset_index(names="algorithm")
