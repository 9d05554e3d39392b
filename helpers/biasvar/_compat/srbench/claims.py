from collections.abc import Sequence

import pandas as pd

from biasvar.srbench.questions.claims import (
    CLAIMS,
    CLEAR,
    DETERMINISTIC,
    FAILS,
    GENETIC,
    HOLDS,
    INCONCLUSIVE,
    STOCHASTIC,
    UNTESTABLE,
    Claim,
    Part,
    Rule,
    Verdict,
    part_table,
    verdict_table,
)
from biasvar.srbench.questions.claims import rechecked_verdicts as recheck
from biasvar.srbench.questions.claims import verdicts as judge


def summary(verdicts: Sequence[Verdict]) -> pd.DataFrame:
    return verdict_table(verdicts)


def evidence(verdicts: Sequence[Verdict]) -> pd.DataFrame:
    return part_table(verdicts)
