"""The functions by which a host drives a kernel, written once every operator has had its turn."""

from collections.abc import Sequence

from headrace.kernel.code import Code, Module
from headrace.kernel.links import FINISH, REVEAL, START, TIMER
from headrace.kernel.ports import read_input
from headrace.kernel.site import Site, downstream, end_steps
from headrace.kernel.state import NEVER


def write_entries(module: Module, sites: Sequence[Site], inputs: Sequence[Site]) -> None:
    """`sites` are all of them, sources first."""
    driver = module.program.driver
    end_steps(code := Code(module, ""), sites)
    driver.end_steps = code.define(name="end_steps")
    driver.deliver = _deliver(module, inputs).define("source")
    driver.fire_first = _fire_first(module, sites).define()
    _start(module, sites).define("time", name="start")
    _finish(module, sites).define(name="finish")
    _reveal(module, sites).define(name="reveal")
    (code := Code(module, "")).line("driver.play(count, source, mixed != 0, timed != 0)")
    code.define("count", "source", "mixed", "timed", name="play")
    (code := Code(module, "")).line("driver.advance(arrival.time)")
    code.line("driver.play(1, arrival.source, False, False)")
    code.define(name="push")
    (code := Code(module, "")).line("driver.advance(time)")
    code.define("time", name="advance")


def _end_step(code: Code, site: Site) -> None:
    if not code.module.program.clock.tick:
        end_steps(code, downstream([site]))


def _deliver(module: Module, inputs: Sequence[Site]) -> Code:
    code = Code(module, "")
    for number, site in enumerate(inputs):
        with code.block(f"if source == {number}"):
            read_input(site, code)
            _end_step(code, site)
    return code


def _fire_first(module: Module, sites: Sequence[Site]) -> Code:
    code = Code(module, "")
    code.line(f"wake = {NEVER}")
    for site in sites:
        for timer in site.timers:
            deadline = f"{timer.state}.deadline()"
            code.line(f"deadline = {deadline if timer.drains else f'{NEVER} if clock.ending else {deadline}'}")
            with code.block("if deadline <= clock.now"):
                site.take_in_hand(code, f"{FINISH} if clock.ending else {TIMER}")
                code.line(f"{timer.state}.on_timer()")
                _end_step(code, site)
                code.line("return")
            code.line("wake = min(wake, deadline)")
    code.line("clock.wake = wake")
    return code


def _start(module: Module, sites: Sequence[Site]) -> Code:
    code = Code(module, "")
    code.line("clock.began = clock.now = clock.round_down(time)")
    for site in sites:
        for statement in site.on_start:
            site.take_in_hand(code, START)
            code.line(statement)
            _end_step(code, site)
    code.line("driver.fire_due()")
    return code


def _reveal(module: Module, sites: Sequence[Site]) -> Code:
    code = Code(module, "")
    for site in sites:
        for statement in site.on_reveal:
            site.take_in_hand(code, REVEAL)
            code.line(statement)
    return code


def _finish(module: Module, sites: Sequence[Site]) -> Code:
    code = Code(module, "")
    code.line("clock.ending = True")
    for site in sites:
        for closing in site.on_finish:
            site.take_in_hand(code, FINISH)
            code.line(f"driver.advance(clock.round_up({closing}))")
            end_steps(code, downstream([site]))
            code.line("driver.fire_due()")
    return code
