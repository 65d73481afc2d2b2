"""Memory by address, and bits. Only machine code has these: the compiler supplies them."""

from headrace.kernel.state import Rows

HIGH_BITS = 0x8080808080808080 - 2**64  # of each byte of a word
HALF = 2**32 - 1  # the lower half of one


def peek(address: int) -> int:
    """The eight bytes there."""
    raise NotImplementedError


def peek_byte(address: int) -> int:
    raise NotImplementedError


def poke(address: int, word: float) -> None:
    """An integer or a double, as eight bytes."""
    raise NotImplementedError


def address_of(rows: Rows[int]) -> int:
    raise NotImplementedError


def places_of(byte: int, address: int) -> int:
    """A bit for each of the 64 bytes there, set where it is this one."""
    raise NotImplementedError


def lowest_bit(bits: int) -> int:
    """Its place, or 64 if none is set."""
    raise NotImplementedError
