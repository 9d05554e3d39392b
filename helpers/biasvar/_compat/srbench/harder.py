from biasvar.srbench.questions.harder import INSIDE, MIN_MODELS, OUTSIDE, Predict, load_runs
from biasvar.srbench.questions.harder import error_terms as measure
from biasvar.srbench.questions.harder import extendable_problems as extendable
from biasvar.srbench.questions.harder import points_beyond as beyond
