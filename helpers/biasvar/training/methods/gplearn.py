"""gplearn (Stephens), genetic programming after Koza."""

from importlib import metadata

from gplearn.genetic import SymbolicRegressor

version = f"gplearn {metadata.version('gplearn')}"
est = SymbolicRegressor(
    function_set=("add", "sub", "mul", "div", "log", "sqrt", "sin", "cos"),
    tournament_size=20,
    init_depth=(2, 6),
    metric="mean absolute error",
    parsimony_coefficient=0.001,
    p_crossover=0.9,
)
budgets = {
    "small": {"population_size": 200, "generations": 8},
    "medium": {"population_size": 1000, "generations": 13},
    "large": {"population_size": 1414, "generations": 70},
    "srbench": {"population_size": 1414, "generations": 707},
}
effort = "generations"


def model(est: SymbolicRegressor) -> str:
    """What ``str(est._program)`` gives, without its rounding to three decimals."""
    stack: list[str] = []
    for node in reversed(est._program.program):
        if isinstance(node, int):
            stack.append(f"X{node}")
        elif isinstance(node, float):
            stack.append(repr(float(node)))
        else:
            stack.append(f"{node.name}({', '.join(stack.pop() for _ in range(node.arity))})")
    return stack[0]


def complexity(est: SymbolicRegressor) -> int:
    return int(est._program.length_)
