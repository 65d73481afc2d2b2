"""A template as the tables that the kernel walks. A set of steps is an integer, with a bit for each."""

from collections.abc import Iterable
from functools import reduce
from operator import or_

from headrace.kernel.state import Struct
from headrace.operators.pattern.template import AND, EVERY, OR, THEN, Part, Step, steps_in


class Knot(Struct):
    """A step or a compound of the template. The steps come first, in the order written."""

    def __init__(self) -> None:
        self.kind = 0
        self.parent = -1
        self.inside = 0  # the steps within it
        self.first = 0  # those that wait once it is entered
        self.then = 0  # those that wait once it is met, where its parent is a chain
        self.before = 0  # those that must be over by the time that it is entered
        self.rivals = 0  # those of the other branches of each `or` around it
        self.every = 0  # the knot of the `every` around it
        self.least = 0
        self.most = 0
        self.wait = 0


def union(sets: Iterable[int]) -> int:
    return reduce(or_, sets, 0)


class Chart:
    def __init__(self, template: Part) -> None:
        self.steps = list(steps_in(template))
        self.numbers = {step.name: number for number, step in enumerate(self.steps)}
        self.knots = [Knot() for _ in self.steps]
        self.turns: list[int] = []  # the order in which the steps are offered a tuple: later ones first
        self.root = self._tie(template, 0, 0, 0)

    def steps_where(self, chosen: Iterable[bool]) -> int:
        return union(1 << number for number, taken in enumerate(chosen) if taken)

    @property
    def absences(self) -> int:
        return self.steps_where(step.absent for step in self.steps)

    @property
    def guards(self) -> int:
        """The absences with no time of their own."""
        return self.steps_where(step.absent and not step.wait for step in self.steps)

    def closing(self, *, beside_others: bool) -> int:
        """The guards that no step follows, which are met when the window closes."""
        followed = union(knot.before for knot in self.knots)
        beside = self.steps_where(self.knots[knot.parent].kind == AND for knot in self.knots[: len(self.steps)])
        return self.guards & ~followed & ~(0 if beside_others else beside)

    def _inside(self, part: Part) -> int:
        return union(1 << self.numbers[step.name] for step in steps_in(part))

    def _tie(self, part: Part, before: int, rivals: int, every: int) -> int:
        if isinstance(part, Step):
            number = self.numbers[part.name]
            knot = self.knots[number]
            knot.first, knot.least, knot.most, knot.wait = 1 << number, part.least, part.most, part.wait
            self.turns.append(number)
        else:
            number, knot = len(self.knots), Knot()
            self.knots.append(knot)
            knot.kind, insides = part.kind, [self._inside(each) for each in part.parts]
            places = range(len(insides))
            for place in reversed(places) if part.kind == THEN else places:
                earlier = union(insides[:place]) if part.kind == THEN else 0
                others = union(insides) & ~insides[place] if part.kind == OR else 0
                scope = number if part.kind == EVERY else every
                child = self.knots[self._tie(part.parts[place], before | earlier, rivals | others, scope)]
                child.parent = number
                if part.kind == THEN:
                    child.then, knot.first = knot.first, child.first
                else:
                    knot.first |= child.first
        knot.inside, knot.before, knot.rivals, knot.every = self._inside(part), before, rivals, every
        return number
