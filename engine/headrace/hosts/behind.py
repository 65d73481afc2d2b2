"""Writing that goes on behind the flow's back."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

_PATIENCE = 0.5  # seconds


class Behind:
    """Does jobs in order on a thread of its own, holding its caller back only when `most` are waiting."""

    def __init__(self, name: str, most: int = 8) -> None:
        self._pool, self._most = ThreadPoolExecutor(1, f"headrace-{name}"), most
        self._pending: deque[Future[None]] = deque()

    def do(self, job: Callable[[], None]) -> None:
        """Raises what an earlier job raised."""
        while self._pending and (self._pending[0].done() or len(self._pending) >= self._most):
            self._await_oldest()
        self._pending.append(self._pool.submit(job))

    def wait(self) -> None:
        while self._pending:
            self._await_oldest()

    def _await_oldest(self) -> None:
        self._pending[0].exception()  # it stays pending if Ctrl+C breaks in here
        self._pending.popleft().result()

    def abandon(self) -> bool:
        """As `close`, for jobs that a pipe can hold up for ever. False if one is still at work."""
        self._pool.shutdown(wait=False, cancel_futures=True)
        return not wait([job for job in self._pending if not job.cancelled()], _PATIENCE).not_done

    def close(self, *, finish: bool = False) -> None:
        """Unless it is to `finish`, the jobs that have not begun are dropped."""
        self._pool.shutdown(cancel_futures=not finish)
