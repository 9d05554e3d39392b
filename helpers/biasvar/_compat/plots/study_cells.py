from biasvar.plots.study import one_problem, problem_map, the_idea, worked_cell
