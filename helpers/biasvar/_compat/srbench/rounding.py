from biasvar.srbench.questions.rounding import round_constants, rounding_effect
from biasvar.srbench.questions.rounding import typical_effect as summarise
