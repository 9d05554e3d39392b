from biasvar.srbench.questions.likeness import FEWEST_PAIRS
from biasvar.srbench.questions.likeness import cell_correlations as links
from biasvar.srbench.questions.likeness import contrary_pairs as examples
from biasvar.srbench.questions.likeness import mean_correlations as summary
from biasvar.srbench.questions.likeness import pair_distances as pairs
