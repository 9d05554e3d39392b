from biasvar.srbench.questions.published import LEVELS, MEAN_RANKS, MEDIAN_SIZES
from biasvar.srbench.questions.published import places as beside
