"""On the native tier a string is one integer, the same for equal strings.

Up to seven bytes of UTF-8 are packed into it beside their count, so most keys need no look-up. A longer string is
minus its row in a pool, which is swept between batches.
"""

from typing import Self

from headrace.kernel.native.raw import address_of, peek, peek_byte, poke
from headrace.kernel.state import Record, Rows, Struct, mix, reserve
from headrace.kernel.tables import Keyed, KeyedRow

PACKED_BYTES = 7
# Methods of the pool, and how many integers they take.
TEXT_ENTRIES = {"encode": 3, "encode_one": 2, "locate": 1, "measure": 1, "decode": 2, "sweep": 0}


def read_word(address: int, count: int, end: int) -> int:
    """Up to eight bytes, touching nothing at or past `end`."""
    if address + 8 <= end:
        return peek(address) if count >= 8 else peek(address) & ((1 << 8 * count) - 1)
    word = 0
    for index in range(count):
        word |= peek_byte(address + index) << 8 * index
    return word


class WordStore(Struct):
    def __init__(self) -> None:
        self.words = Rows(int)
        self.used = 0


class LongText(Record):
    def __init__(self, store: WordStore) -> None:
        self.store = store
        self.start = self.length = self.hash = 0

    def word_count(self) -> int:
        return (self.length + 7) >> 3

    def copy(self, other: Self) -> None:
        self.start, self.length, self.hash = other.start, other.length, other.hash

    def equals(self, other: Self) -> bool:
        if self.hash != other.hash or self.length != other.length:
            return False
        words, index = self.store.words, 0
        while index < self.word_count() and words[self.start + index] == words[other.start + index]:
            index += 1
        return index == self.word_count()

    def digest(self) -> int:
        return self.hash


class TextPool(Struct):
    def __init__(self) -> None:
        self.store = store = WordStore()
        self.table = Keyed(lambda: KeyedRow(LongText(store)))
        self.ids = Rows(int)  # the machine points these four at its own arrays
        self.offsets = Rows(int)
        self.wanted = Rows(bool)
        self.compacted = Rows(int)
        self.found = self.found_length = 0

    def long_text(self, text: int) -> LongText:
        return self.table.rows[-text].key  # type: ignore[return-value]

    def encode(self, count: int, data: int, end: int) -> None:
        for index in range(count):
            self.ids[index] = self.id_of(data + self.offsets[index], self.offsets[index + 1] - self.offsets[index], end)

    def encode_one(self, start: int, length: int) -> None:
        self.found = self.id_of(start, length, start + length)

    def locate(self, text: int) -> None:
        """Where a long text's bytes are, and how many."""
        self.found, self.found_length = address_of(self.store.words) + 8 * self.long_text(text).start, self.length(text)

    def id_of(self, start: int, length: int, end: int) -> int:
        return (
            read_word(start, length, end) | length << 56 if length <= PACKED_BYTES else self.intern(start, length, end)
        )

    def intern(self, start: int, length: int, end: int) -> int:
        store = self.store
        probe: LongText = self.table.probe  # type: ignore[assignment]
        probe.start, probe.length, probe.hash = store.used, length, length
        reserve(store.words, store.used + probe.word_count())
        for index in range(probe.word_count()):
            word = store.words[store.used + index] = read_word(start + 8 * index, length - 8 * index, end)
            probe.hash = mix(probe.hash, word)
        row = self.table.find()
        if row:
            return -row
        store.used += probe.word_count()
        return -self.table.add()

    def length(self, text: int) -> int:
        return text >> 56 if text >= 0 else self.long_text(text).length

    def word(self, text: int, index: int) -> int:
        return text if text >= 0 else self.store.words[self.long_text(text).start + index]

    def measure(self, count: int) -> None:
        offset = self.offsets[0] = 0
        for index in range(count):
            offset += self.length(self.ids[index])
            self.offsets[index + 1] = offset

    def decode(self, count: int, data: int) -> None:
        """It writes whole words, so the data needs eight bytes to spare."""
        for index in range(count):
            text, start = self.ids[index], data + self.offsets[index]
            if text >= 0:
                poke(start, text)
                continue
            for number in range(self.long_text(text).word_count()):
                poke(start + 8 * number, self.word(text, number))

    def compare(self, a: int, b: int) -> int:
        """By bytes, which in UTF-8 is by code points, as CPython does."""
        for index in range(0 if a == b else min(self.length(a), self.length(b))):
            shift = 8 * (index & 7)
            difference = (self.word(a, index >> 3) >> shift & 255) - (self.word(b, index >> 3) >> shift & 255)
            if difference:
                return difference
        return self.length(a) - self.length(b)

    def sweep(self) -> None:
        """Drop the strings that are not `wanted`. The rest keep their ids."""
        store = self.store
        store.used = 0
        for row in range(1, self.table.top + 1):
            text = self.long_text(-row)
            if self.wanted[row] and self.table.rows[row].live:
                for index in range(text.word_count()):
                    self.compacted[store.used + index] = store.words[text.start + index]
                text.start = store.used
                store.used += text.word_count()
            elif self.table.rows[row].live:
                self.table.remove(row)
        for index in range(store.used):
            store.words[index] = self.compacted[index]
