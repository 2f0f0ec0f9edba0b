"""The box search against one that tries every shape at every origin, with sets and NetworkX."""

import functools
import itertools
import math
import random

import networkx as nx
import pytest

from schedscope.engine.batch.allocators.boxes.allocator import Boxes, Optics
from schedscope.engine.batch.allocators.boxes.outlook import Outlook
from schedscope.engine.batch.allocators.boxes.placement.base import FirstFit
from schedscope.engine.batch.allocators.boxes.sieve import Sieve
from schedscope.engine.batch.allocators.boxes.survey import Survey
from schedscope.engine.batch.model.job import Job
from schedscope.engine.batch.topology.grid import Grid, nodes_of
from schedscope.engine.batch.topology.shapes import shapes_for

HOSTS = [(7,), (4, 4), (5, 3), (6, 4), (3, 3, 3), (2, 3, 4), (2, 2, 2, 3), (1, 4, 2), (2,) * 5]


class Brute:
    def __init__(self, sides, wraps):
        self.sides, self.wraps = sides, wraps
        self.points = [point[::-1] for point in itertools.product(*map(range, sides[::-1]))]
        self.graph = nx.empty_graph(len(self.points))
        for (i, p), (j, q) in itertools.combinations(enumerate(self.points), 2):
            gaps = [abs(a - b) for a, b in zip(p, q, strict=True)]
            if wraps:
                gaps = [min(gap, side - gap) for gap, side in zip(gaps, sides, strict=True)]
            if sum(gaps) == 1:
                self.graph.add_edge(i, j)
        self.every_shape = list(itertools.product(*(range(1, side + 1) for side in sides)))
        self.box, self.shapes = functools.cache(self._box), functools.cache(self._shapes)

    def _box(self, shape, origin):
        spans = [range(at, at + n) for at, n in zip(self.points[origin], shape, strict=True)]
        if not self.wraps and any(s.stop > side for s, side in zip(spans, self.sides, strict=True)):
            return None
        wrapped = [{at % side for at in s} for s, side in zip(spans, self.sides, strict=True)]
        return {self.points.index(point) for point in itertools.product(*wrapped)}

    def _shapes(self, size):
        volumes = {math.prod(shape) for shape in self.every_shape}
        wanted = {size, size + 1} if size > 2 and all(size % n for n in range(2, size)) else {size}
        wanted = wanted & volumes or {min(volume for volume in volumes if volume > size)}
        found = [shape for shape in self.every_shape if math.prod(shape) in wanted]
        return sorted(
            found, key=lambda s: (nx.diameter(self.graph.subgraph(self.box(s, 0))), [-n for n in s])
        )

    def boxes(self, shapes):
        for shape, origin in itertools.product(shapes, range(len(self.points))):
            if cells := self.box(shape, origin):
                yield shape, origin, cells

    def first_fit(self, size, free):
        for shape, origin, cells in self.boxes(self.shapes(size)):
            if len(cells & free) >= size:
                parts = nx.connected_components(self.graph.subgraph(cells & free))
                if max(map(len, parts)) >= size:
                    return shape, origin
        return None

    def one_stand_in_serves(self, size, free, terminals):
        exact = [shape for shape in self.shapes(size) if math.prod(shape) == size]
        return any(
            len(set(self.graph[hole]) & cells - set(self.graph[node])) <= terminals
            for _, _, cells in self.boxes(exact)
            if len(cells - free) == 1
            for hole in cells - free
            for node in free - cells
        )


def fit(grid, size, free, terminals=0):
    machine = Boxes(grid, FirstFit(), Optics(terminals, max_share=0))
    job = Job(0, 0, size, size, 1, 1, 1, "", "")
    return machine.fit(job, sum(1 << node for node in free), 0, ())


def cases(sides, count):
    rng, nodes = random.Random(str(sides)), math.prod(sides)
    for _ in range(count):
        free = {node for node in range(nodes) if rng.random() < rng.choice([0.6, 0.8, 0.95])}
        yield rng.randint(1, max(1, len(free))), free


@pytest.mark.parametrize("wraps", [True, False])
@pytest.mark.parametrize("sides", HOSTS)
def test_first_fit_takes_the_box_that_brute_force_takes(sides, wraps):
    grid, brute = Grid(sides, wraps), Brute(sides, wraps)
    outcomes = set()
    for size, free in cases(sides, 30):
        assert list(shapes_for(size, grid)) == brute.shapes(size)
        spot = fit(grid, size, free)
        assert (spot and (spot.shape, spot.origin)) == brute.first_fit(size, free)
        outcomes.add(spot is None)
        if spot:
            held = set(nodes_of(spot.claim))
            assert len(held) == size
            assert held <= free & brute.box(spot.shape, spot.origin)
            assert nx.is_connected(brute.graph.subgraph(held))
    assert outcomes == {True, False}


@pytest.mark.parametrize("wraps", [True, False])
@pytest.mark.parametrize("sides", HOSTS)
def test_the_largest_free_box(sides, wraps):
    grid, brute = Grid(sides, wraps), Brute(sides, wraps)
    boxes = [cells for _, _, cells in brute.boxes(brute.every_shape)]
    for _, free in cases(sides, 20):
        survey = Boxes(grid, FirstFit(), Optics()).survey(sum(1 << node for node in free))
        size, mask = survey.largest_box()
        assert size == max((len(cells) for cells in boxes if cells <= free), default=0)
        assert not size or set(nodes_of(mask)) in [cells for cells in boxes if cells <= free]


@pytest.mark.parametrize("sifted", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("wraps", [True, False])
@pytest.mark.parametrize("sides", [(19,), (6, 4), (2, 3, 4), (1, 5, 4), (2, 2, 2, 3)])
def test_no_shape_that_has_enough_free_cells_is_ruled_out(sides, wraps, sifted):
    grid, brute, rng = Grid(sides, wraps), Brute(sides, wraps), random.Random(5)
    sieve, ruled_out = Sieve(grid) if sifted else None, 0

    def sought(size):
        return shapes_for(size, grid), size - size // 4

    def roomy(shapes, needed):
        return {shape for shape, _, cells in brute.boxes(shapes) if len(cells & free) >= needed}

    for _ in range(60):
        free = set(rng.sample(range(grid.size), rng.randint(0, grid.size)))
        size = rng.randint(2, 16)
        shapes, needed = shapes_for(size, grid), size - rng.randint(0, size // 2)
        survey = Survey(grid, sum(1 << node for node in free), sieve)
        for cells in (needed, size):  # the second answer comes from the first
            kept, right = [shapes[n] for n in survey.promising(shapes, cells)], roomy(shapes, cells)
            assert [s for s in kept if s in right] == [s for s in shapes if s in right]
            assert not wraps or set(kept) == right
            ruled_out += len(shapes) - len(kept)
        busy = [len(brute.box(shapes[0], origin) - free) for origin in grid.origins(shapes[0])]
        assert survey.busy_cells(shapes[0]).tolist() == busy
        if sieve and wraps:
            sizes = sorted(rng.sample(range(1, 17), 3))
            right = [size for size in sizes if roomy(*sought(size))]
            assert sieve.passing_sizes(survey.free, sizes, sought) == right
    assert ruled_out


@pytest.mark.slow
@pytest.mark.parametrize(("sides", "size"), [((40, 30), 720), ((300, 3), 450), ((40, 30), 150)])
def test_the_sieve_counts_beyond_one_byte(sides, size):
    grid, rng = Grid(sides, True), random.Random(3)
    free = sum(1 << node for node in range(grid.size) if rng.random() < 0.5)
    shapes, plain = shapes_for(size, grid), Survey(grid, free)
    fewest = [plain.fewest_busy(shape) for shape in shapes]
    for most in (min(fewest) - 1, min(fewest), max(fewest)):
        right = [[rank, busy] for rank, busy in enumerate(fewest) if busy <= most]
        assert Sieve(grid).passing(free, shapes, size - most) == right


def test_the_outlook_follows_jobs_as_they_start_and_end():
    rng, everything = random.Random(6), 2**24 - 1
    holds = {0: (3.0, 0, 3), 5: (3.0, 5, 3 << 10)}
    outlook = Outlook(everything - 3 - (3 << 10), sorted(holds.values()))
    for _ in range(500):
        if (pair := rng.randrange(12)) in holds:
            outlook.remove(holds.pop(pair))
        else:
            holds[pair] = (float(rng.randrange(6)), pair, 3 << 2 * pair)
            outlook.add(holds[pair])
        ends = sorted({end for end, _, _ in holds.values()})
        free = [everything - sum(n for end, _, n in holds.values() if end > t) for t in [-1, *ends]]
        step, wanted = rng.randrange(len(free)), 1 << rng.randrange(24) | 1 << rng.randrange(24)
        assert outlook.ends == ends
        assert outlook.first_with(wanted) == [f & wanted for f in free].index(wanted)
        assert outlook.free_at(step) == free[step]


@pytest.mark.parametrize("sides", [(4, 4), (5, 3), (6, 4), (3, 3, 3), (2, 3, 4)])
def test_one_stand_in_is_found_whenever_one_serves(sides):
    grid, brute, mended = Grid(sides, True), Brute(sides, True), 0
    for (size, free), terminals in zip(cases(sides, 200), itertools.cycle([1, 2, 3]), strict=False):
        if not fit(grid, size, free) and brute.one_stand_in_serves(size, free, terminals):
            assert len(fit(grid, size, free, terminals).stand_ins) == 1
            mended += 1
    assert mended


@pytest.mark.parametrize(
    ("size", "guest_dims", "expected"),
    [
        (8, 3, [(2, 2, 2)]),
        (8, 2, [(2, 4, 1), (2, 1, 4), (1, 4, 2), (1, 2, 4)]),
        (4, 3, [(2, 2, 1), (2, 1, 2), (1, 2, 2)]),
        (5, 1, []),
    ],
)
def test_guest_dimensions_keep_the_shapes_with_most_sides(size, guest_dims, expected):
    assert list(shapes_for(size, Grid((2, 4, 4), True), guest_dims)) == expected
