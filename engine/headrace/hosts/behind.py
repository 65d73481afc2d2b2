"""Writing that goes on behind the flow's back."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor


class Behind:
    """Does jobs in order on a thread of its own, holding its caller back only when `most` are waiting."""

    def __init__(self, name: str, most: int = 8) -> None:
        self._pool, self._most = ThreadPoolExecutor(1, f"headrace-{name}"), most
        self._pending: deque[Future[None]] = deque()

    def do(self, job: Callable[[], None]) -> None:
        """Raises what an earlier job raised."""
        while self._pending and (self._pending[0].done() or len(self._pending) >= self._most):
            self._pending.popleft().result()
        self._pending.append(self._pool.submit(job))

    def wait(self) -> None:
        while self._pending:
            self._pending.popleft().result()

    def close(self, *, finish: bool = False) -> None:
        """Unless it is to `finish`, the jobs that have not begun are dropped."""
        self._pool.shutdown(cancel_futures=not finish)
