"""What a traced kernel writes down: a link for each row, which names the links that the row rests on.

Every record and summary of such a kernel has an `origin`, a link that is copied, merged and cleared along with it.
So what lies behind a row follows from what the operator really did, whatever its rules.
"""

from headrace.kernel.driver import Host
from headrace.kernel.state import Scratch, Transient, mix, reserve

UNKNOWN = 0  # the origin of what was there before the trace began
NOTHING, UNSAID = -1, -2  # UNSAID: the operator has not said what lies behind a row
TIMER, STEP_END, START, FINISH, REVEAL = range(-3, -8, -1)  # what an operator has in hand, when it is not a row

ROW = 0  # first: what lies behind it. second: what its operator had in hand
BOTH = 1
WITHOUT = 2  # first, less the row that second takes back
SUMMED = 3  # first: a summary's origin. second: how many rows it holds, or -1
MOST_LINKS = 2**22


class Links(Transient):
    def __init__(self, host: Host) -> None:
        self.host = host
        self.overflow = 0  # the request that gives up
        self.top = 0
        self.kinds = Scratch(int)
        self.firsts = Scratch(int)
        self.seconds = Scratch(int)
        self.marks = Scratch(int)  # the same for a row that leaves a relation as for its entering
        self.earliest = Scratch(int)  # of the rows that a link gathers

    def add(self, kind: int, first: int, second: int, mark: int, earliest: int) -> int:
        self.top = link = self.top + 1
        if link >= len(self.kinds):
            if link >= MOST_LINKS:
                self.host.ask(self.overflow, 0, 0)
            reserve(self.kinds, link + 1)
            reserve(self.firsts, link + 1)
            reserve(self.seconds, link + 1)
            reserve(self.marks, link + 1)
            reserve(self.earliest, link + 1)
        self.kinds[link], self.firsts[link], self.seconds[link] = kind, first, second
        self.marks[link], self.earliest[link] = mark, earliest
        return link

    def mark_of(self, link: int) -> int:
        return self.marks[link] if link > 0 else 0

    def earliest_of(self, link: int) -> int:
        return self.earliest[link] if link > 0 else link

    def row(self, behind: int, hand: int) -> int:
        return self.add(ROW, behind, hand, self.mark_of(hand if behind == UNSAID else behind), self.top + 1)

    def both(self, first: int, second: int) -> int:
        if first < 0 or second < 0:
            return second if first < 0 else first
        mark = mix(mix(0, self.mark_of(first)), self.mark_of(second))
        return self.add(BOTH, first, second, mark, min(self.earliest_of(first), self.earliest_of(second)))

    def also(self, first: int, second: int) -> int:
        """As `both`, for what stays the same row."""
        if first == second or second < 0:
            return first
        return self.add(BOTH, first, second, self.mark_of(first), self.earliest_of(first))

    def without(self, first: int, second: int) -> int:
        return self.add(WITHOUT, first, second, 0, self.earliest_of(first))

    def summed(self, origin: int, size: int) -> int:
        return self.add(SUMMED, origin, size, self.top + 1, self.earliest_of(origin))
