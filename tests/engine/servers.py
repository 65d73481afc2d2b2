"""Real servers and clients, each a process, on loopback ports that the system picks."""

import re
import subprocess
import sys
import time
from contextlib import closing, suppress

from headrace.hosts.server.client import Client

COMMAND = [sys.executable, "-m", "headrace.cli"]


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return found


class Processes:
    def __init__(self):
        self._started = []

    def start(self, *arguments, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self._started.append(process := subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes | options))
        return process

    def run(self, *arguments, typed=""):
        process = self.start(*arguments)
        out, err = process.communicate(typed, timeout=120)
        return subprocess.CompletedProcess(arguments, process.returncode, out, err)

    def serve(self, flow, *options, port=0):
        return Served(self, self.start("serve", flow, "-p", port, *options))

    def end(self):
        for process in self._started:
            process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
                with suppress(BrokenPipeError):
                    pipe.close()


class Served:
    def __init__(self, processes, process):
        self._processes, self.process, self.said = processes, process, ""
        while not (found := re.search(r"listening on port (\d+).* token is in (.*)", self.said)):
            line = process.stderr.readline()
            assert line, self.said
            self.said += line
        self.port, self.token_file = int(found[1]), found[2]

    def start(self, *arguments, **options):
        return self._processes.start(*arguments, "-p", self.port, **options)

    def run(self, *arguments, typed=""):
        return self._processes.run(*arguments, "-p", self.port, typed=typed)

    def client(self):
        return Client(str(self.port), timeout=60)

    def ask(self, what, *arguments, **query):
        with closing(self.client()) as client:
            return getattr(client, what)(*arguments, **query)

    def dequeuer(self, *arguments):
        """It is reading by the time that this returns."""
        readers = self.ask("status")["readers"]
        process = self.start("dequeue", *arguments)
        eventually(lambda: self.ask("status")["readers"] > readers)
        return process
