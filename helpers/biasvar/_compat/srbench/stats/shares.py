from biasvar.srbench.stats.shares import changes_with_noise as noise_effect
from biasvar.srbench.stats.shares import medians_by_noise as noise_trend
from biasvar.srbench.stats.shares import sign_flip_results as beyond_chance
