from biasvar.srbench.questions.searches import Parts, load_searches, split_variance
from biasvar.srbench.questions.searches import mean_model_errors as mean_model
from biasvar.srbench.questions.searches import median_parts as medians
from biasvar.srbench.questions.searches import variance_parts as measure
