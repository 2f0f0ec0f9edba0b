import numpy as np
import pytest

from schedscope.engine.core.errors import InputError
from schedscope.engine.workflow.generators import GENERATORS, generate


@pytest.mark.parametrize("shape", GENERATORS)
def test_a_generator_gives_exactly_the_tasks_asked_for(shape):
    for tasks in range(10 if shape == "imaging" else 1, 45):
        dag = generate(shape, tasks)
        assert len(set(dag.ids)) == tasks and (dag.cost > 0).all()


def test_the_seed_fixes_the_workflow():
    first, again, other = (generate("layered", 30, seed) for seed in (1, 1, 2))
    assert first.parents == again.parents != other.parents
    assert first.cost.tolist() == again.cost.tolist() != other.cost.tolist()


def test_width_sets_the_shape():
    def widths(*arguments, width):
        return [len(level) for level in generate(*arguments, width=width).levels]

    assert widths("layered", 11, width=4) == [4, 4, 3]
    assert widths("fork-join", 9, width=3) == [1, 3, 1, 3, 1]
    assert widths("imaging", 18, width=2) == [1, 5, 2, 2, 1, 2, 2, 1, 1, 1]


def test_skewing_divides_half_of_the_tasks_by_two_to_a_thousand():
    divisors = generate("layered", 400).cost / generate("skewed", 400).cost
    divided = divisors[divisors != 1]
    assert len(divided) == 200 and np.allclose(divided, divided.round())
    assert 1.99 < divided.min() < 50 and 950 < divided.max() < 1000.01


def test_too_small_a_pipeline_says_how_many_tasks_it_needs():
    with pytest.raises(InputError, match="at least 25 tasks"):
        generate("imaging", 20, width=4)
