"""The methods of `str` that a kernel may use, as the native tier does them: over the UTF-8 of pooled texts."""

from headrace.kernel.native.raw import HIGH_BITS, address_of, peek, peek_byte, poke
from headrace.kernel.native.texts import PACKED_BYTES, TextPool
from headrace.kernel.state import Rows, reserve


def _starts_character(byte: int) -> bool:
    return byte & 0xC0 != 0x80


def _is_space(byte: int) -> bool:
    return 9 <= byte <= 13 or 28 <= byte <= 32


class Strings(TextPool):
    """`upper`, `lower` and `strip` are right only for ASCII, and `sliced` only for bounds from 0."""

    def __init__(self) -> None:
        super().__init__()
        self.draft = Rows(int)  # where a new text is put together
        self.unpacked = Rows(int)

    def bytes_of(self, text: int, which: int) -> int:
        """Their address. A packed text is copied to one of two places."""
        if text < 0:
            return address_of(self.store.words) + 8 * self.long_text(text).start
        reserve(self.unpacked, 4)
        poke(address_of(self.unpacked) + 16 * which, text)
        return address_of(self.unpacked) + 16 * which

    def write(self, at: int, text: int, start: int, stop: int) -> int:
        """Some bytes of a text, into the draft. It gives the place after them."""
        reserve(self.draft, ((at + stop - start) >> 3) + 2)
        source, target, done = self.bytes_of(text, 0) + start, address_of(self.draft) + at, 0
        while done < stop - start:
            if done + 8 <= stop - start:
                poke(target + done, peek(source + done))
                done += 8
            else:
                poke(target + done, peek_byte(source + done))
                done += 1
        return at + done

    def drafted(self, length: int) -> int:
        start = address_of(self.draft)
        return self.id_of(start, length, start + 8 * len(self.draft))

    def count_characters(self, text: int, stop: int) -> int:
        start, count = self.bytes_of(text, 0), 0
        for index in range(stop):
            count += _starts_character(peek_byte(start + index))
        return count

    def skip_characters(self, text: int, index: int, count: int) -> int:
        start, length = self.bytes_of(text, 0), self.length(text)
        while index < length and (count or not _starts_character(peek_byte(start + index))):
            count -= _starts_character(peek_byte(start + index))
            index += 1
        return index

    def holds_at(self, text: int, part: int, at: int) -> bool:
        if at < 0 or at + self.length(part) > self.length(text):
            return False
        here, wanted, index = self.bytes_of(text, 0) + at, self.bytes_of(part, 1), 0
        while index < self.length(part) and peek_byte(here + index) == peek_byte(wanted + index):
            index += 1
        return index == self.length(part)

    def with_case(self, text: int, first: int) -> int:
        """With the 26 letters from `first` in the other case."""
        length = self.write(0, text, 0, self.length(text))
        for index in range(length):
            place = address_of(self.draft) + index
            if first <= peek_byte(place) < first + 26:
                poke(place, peek(place) ^ 32)
        return self.drafted(length)

    def characters(self, text: int) -> int:
        return self.length(text) if self.isascii(text) else self.count_characters(text, self.length(text))

    def isascii(self, text: int) -> bool:
        seen = 0
        for index in range(1 if self.length(text) <= PACKED_BYTES else self.long_text(text).word_count()):
            seen |= self.word(text, index)
        return not seen & HIGH_BITS

    def startswith(self, text: int, part: int) -> bool:
        return self.holds_at(text, part, 0)

    def endswith(self, text: int, part: int) -> bool:
        return self.holds_at(text, part, self.length(text) - self.length(part))

    def find(self, text: int, part: int) -> int:
        start, first = self.bytes_of(text, 0), self.word(part, 0) & 255
        for index in range(self.length(text) - self.length(part) + 1):
            if not part or (peek_byte(start + index) == first and self.holds_at(text, part, index)):
                return self.count_characters(text, index)
        return -1

    def joined(self, a: int, b: int) -> int:
        return self.drafted(self.write(self.write(0, a, 0, self.length(a)), b, 0, self.length(b)))

    def sliced(self, text: int, start: int, stop: int) -> int:
        first = self.skip_characters(text, 0, start)
        return self.drafted(self.write(0, text, first, self.skip_characters(text, first, max(stop - start, 0))))

    def upper(self, text: int) -> int:
        return self.with_case(text, 97)

    def lower(self, text: int) -> int:
        return self.with_case(text, 65)

    def strip(self, text: int) -> int:
        place, start, stop = self.bytes_of(text, 0), 0, self.length(text)
        while start < stop and _is_space(peek_byte(place + start)):
            start += 1
        while start < stop and _is_space(peek_byte(place + stop - 1)):
            stop -= 1
        return self.drafted(self.write(0, text, start, stop))

    def digits(self, number: int) -> int:
        """Of any long but the least."""
        reserve(self.draft, 4)
        sign, rest, scale = int(number < 0), abs(number), 1
        while scale <= rest // 10:
            scale *= 10
        poke(address_of(self.draft), 45)
        length = sign
        while scale:
            poke(address_of(self.draft) + length, 48 + rest // scale)
            length, rest, scale = length + 1, rest % scale, scale // 10
        return self.drafted(length)
