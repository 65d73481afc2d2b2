"""What the server and its clients agree on."""

DEFAULT_PORT = 10_000
LOOPBACK = "127.0.0.1"
MAX_BODY_BYTES = 16 * 2**20
MAX_BACKLOG_BYTES = 64 * 2**20  # of one reader
MAX_READERS = 256
MAX_ERRORS_LISTED = 1000  # in one reply
MAX_SENDERS = 1000  # whose last batch is remembered
CUT_OFF = b'!"cut off"'  # starts the last line to a reader that has missed rows. No row, in CSV or JSON, can hold it
