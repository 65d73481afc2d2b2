"""Patterns the slow and obvious way. An event is (time, port, key, v); a match is what each step took."""

from copy import deepcopy
from dataclasses import dataclass, field
from itertools import product

NONE = 10**9


@dataclass(frozen=True)
class Step:
    name: str
    port: int
    test: str = ""  # "", "odd", or a comparison of v with that of `other`
    other: str = ""

    def fits(self, event, taken):
        if event[1] != self.port:
            return False
        if self.other:
            earlier = taken.get(self.other)
            return bool(earlier) and (event[3] == earlier[-1][3] if self.test == "==" else event[3] > earlier[-1][3])
        return not self.test or event[3] % 2 == 1

    @property
    def text(self):
        return f"input{self.port} as {self.name}"

    @property
    def condition(self):
        return f"v {self.test} {self.other}.v" if self.other else "v % 2 == 1" if self.test else ""


@dataclass(frozen=True)
class Link:
    kind: str  # count, and, or, absent, unless (`not a and b`)
    steps: tuple
    least: int = 1
    most: int = 1
    wait: int = 0

    @property
    def text(self):
        a, b = self.steps[0].text, self.steps[-1].text
        count = f"{a}<{self.least}:{'' if self.most == NONE else self.most}>"
        texts = {"count": count, "absent": f"not {a} for {self.wait}", "unless": f"(not {a} and {b})"}
        return texts.get(self.kind, f"({a} {self.kind} {b})")


@dataclass
class Attempt:
    stage: int
    since: float
    taken: dict = field(default_factory=dict)
    collecting: list = field(default_factory=list)  # the counts behind it that can take more


class Chain:
    """One partition of a chain of links, of which those in `every` repeat."""

    def __init__(self, links, every, within, consecutive, now):
        self.links, self.every, self.within, self.consecutive = links, every, within, consecutive
        self.attempts, self.matches = [], []
        self.enter(Attempt(0, now), 0, now)

    def enter(self, attempt, stage, now):
        attempt.stage, attempt.since = stage, now
        if stage == len(self.links):
            self.matches.append(attempt.taken)
            return
        self.attempts.append(attempt)
        if self.links[stage].kind == "count" and not self.links[stage].least:
            self.leave(attempt, now)

    def leave(self, attempt, now):
        self.drop(attempt)
        if self.links[attempt.stage].kind == "count":
            attempt.collecting.append(attempt.stage)
        if self.every and attempt.stage == self.every[-1]:
            self.again(attempt, now)
        self.enter(attempt, attempt.stage + 1, now)

    def before_every(self, attempt):
        names = {step.name for link in self.links[: self.every[0]] for step in link.steps}
        return deepcopy({name: events for name, events in attempt.taken.items() if name in names})

    def again(self, attempt, now):
        self.enter(Attempt(0, now, self.before_every(attempt)), self.every[0], now)

    def drop(self, attempt):
        self.attempts = [other for other in self.attempts if other is not attempt]

    def fail(self, attempt, now, timed_out=False):
        self.drop(attempt)
        if attempt.stage in self.every and not (timed_out and self.before_every(attempt)):
            self.again(attempt, now)

    def advance(self, now):
        while True:
            timers = []
            for number, attempt in enumerate(self.attempts):
                if wait := self.links[attempt.stage].wait:
                    timers.append((attempt.since + wait, number, False))
                if self.within and attempt.taken:
                    start = min(events[0][0] for events in attempt.taken.values())
                    timers.append((start + self.within + 1e-6, number, True))
            if not timers or min(timers)[0] > now:
                return
            due, number, timed_out = min(timers)
            if timed_out:
                self.fail(self.attempts[number], due, timed_out=True)
            else:
                self.attempts[number].collecting = []
                self.leave(self.attempts[number], due)

    def arrive(self, event):
        for attempt in list(self.attempts):
            if not self.offer(attempt, event) and self.consecutive:
                self.fail(attempt, event[0])

    def offer(self, attempt, event):
        link, taken, now = self.links[attempt.stage], attempt.taken, event[0]
        for step in link.steps:
            if (link.kind == "count" or step.name not in taken) and step.fits(event, taken):
                if link.kind == "absent" and not attempt.stage:
                    attempt.since = now
                elif link.kind in ("absent", "unless") and step is link.steps[0]:
                    self.fail(attempt, now)
                else:
                    taken.setdefault(step.name, []).append(event)
                    attempt.collecting = []
                    both = link.kind != "and" or all(each.name in taken for each in link.steps)
                    if both and len(taken[step.name]) == link.least:
                        self.leave(attempt, now)
                return True
        for stage in reversed(attempt.collecting):
            (step,) = self.links[stage].steps
            if len(taken.get(step.name, [])) < self.links[stage].most and step.fits(event, taken):
                taken.setdefault(step.name, []).append(event)
                attempt.collecting = [other for other in attempt.collecting if other >= stage]
                return True
        return False


def combinations(tree, events):
    """Every way to fill a tree of ("->" | "and" | "or", left, right) and steps, as {name: an event's number}."""
    if isinstance(tree, Step):
        return [{tree.name: number} for number, event in enumerate(events) if tree.fits(event, {})]
    lefts, rights = combinations(tree[1], events), combinations(tree[2], events)
    if tree[0] == "or":
        return lefts + rights
    pairs = product(lefts, rights)
    if tree[0] == "->":
        return [a | b for a, b in pairs if max(a.values()) < min(b.values())]
    return [a | b for a, b in pairs if not set(a.values()) & set(b.values())]
