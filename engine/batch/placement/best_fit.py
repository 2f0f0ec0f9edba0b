"""Choosing the box that harms later jobs least."""

from itertools import islice

from .base import Box, Openings, Placement

BOXES_WEIGHED = 32


class BestFit(Placement):
    """The box that breaks up the free nodes least."""

    def choose(self, openings: Openings) -> Box:
        grid, room = openings.grid, openings.room

        def exposed(box: Box) -> int:
            cells = grid.box(*box)
            return (grid.grown(cells) & room & ~cells).bit_count()

        return min(islice(openings, BOXES_WEIGHED), key=exposed)
