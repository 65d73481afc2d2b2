"""A run over finite input, from the first entry to the closing of the last windows."""

import time
from collections.abc import Callable, Sequence
from contextlib import closing

from headrace.hosts.brokers.driver import BrokerDriver
from headrace.hosts.driving import Driver
from headrace.hosts.playing import Player
from headrace.hosts.tracks import Track

_SLICE = 0.1  # seconds


def choose_clock(driver: Driver, tracks: Sequence[Track]) -> None:
    """For a virtual clock that has not started: it gives way to the wall's where it is needed and nothing moves it."""
    if not driver.virtual:
        return
    if not driver.needs_clock or not (untimed := ", ".join(track.name for track in tracks if not track.timed)):
        return
    users = ", ".join(driver.app.clock_users) or "this flow's tick"
    if driver.has_virtual_time or any(track.timed for track in tracks):
        driver.on_notice(f"{untimed} has no times, so its rows all arrive at the start")
        return
    driver.on_notice(
        f"{users} needs a clock and {untimed} has no times, so the wall clock is used and results depend on speed; "
        "name a time field to replay by the data's own time"
    )
    driver.use_wall_clock()


def run_to_end(
    driver: Driver, player: Player, keep_open: bool = False, carry_on: Callable[[], bool] = lambda: True
) -> None:
    """`carry_on` is asked a few times a second, and ends the input early by saying no."""
    with closing(player):
        choose_clock(driver, player.tracks)
        while carry_on() and (wait := player.play(driver, _SLICE)) is not None:
            driver.poll()
            if wait:
                time.sleep(wait)
    if isinstance(driver, BrokerDriver) and driver.listening:
        keep_open = True  # the stream goes on, though this run does not
        _listen(driver, carry_on)
    for node, held in driver.finish(keep_open).items():
        driver.on_notice(f"at the end of input, {node} still holds {held}")


def _listen(driver: BrokerDriver, carry_on: Callable[[], bool]) -> None:
    while carry_on():
        driver.poll()
        driver.receive()
        time.sleep(driver.seconds_to_wait() or 0)
    driver.hurry()
