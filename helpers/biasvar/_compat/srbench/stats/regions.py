from biasvar.srbench.questions.regions import region_medians as medians
from biasvar.srbench.questions.regions import size_links_by_problem, with_roots
from biasvar.srbench.questions.regions import size_links_by_region as size_links
