"""Where a broker is, and how to be let in. It needs no client library."""

import os
import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType

from headrace.values.problems import HeadraceError

SECRET_PREFIX = "HEADRACE_BROKER_"  # so that a flow cannot name a secret that was meant for something else
_PORTS = {"mqtt": 1883, "mqtts": 8883, "kafka": 9092, "kafkas": 9093}
_SERVER = re.compile(r"([A-Za-z0-9_.-]{1,253}|\[[0-9A-Fa-f:.]+\])(?::([0-9]{1,5}))?")
_LIBRARIES = {"mqtt": "paho", "kafka": "confluent_kafka"}


@dataclass(frozen=True, kw_only=True)
class Endpoint:
    """A topic on a broker. A feed's settings explain each field. Making one raises `ValueError` for a bad one."""

    broker: str
    topic: str
    writes: bool = False
    start_at: str = "earliest"
    client_id: str = ""
    user: str = ""
    password_variable: str = ""
    mechanism: str = "PLAIN"
    tls_ca: Path | None = None
    tls_certificate: Path | None = None
    tls_key: Path | None = None

    def __post_init__(self) -> None:
        if "@" in self.broker:
            raise ValueError("an address holds no user or password; give `user` and `password_variable` instead")
        if self._scheme not in _PORTS or (len(self.servers) > 1 and self.kind == "mqtt"):
            raise ValueError("expected an address such as mqtt://host or kafka://host:9092, or mqtts or kafkas for TLS")
        self._check_topic()
        if not (self.user + self.client_id).isprintable():
            raise ValueError("a user or a client's name cannot hold control characters")
        if self.password_variable and not re.fullmatch(rf"{SECRET_PREFIX}\w+", self.password_variable):
            raise ValueError(f"the name of a password's variable must start with {SECRET_PREFIX}")
        if self.password_variable and not self.user:
            raise ValueError("a password needs a user")
        if self.user and self.kind == "kafka" and not self.password_variable:
            raise ValueError("a Kafka user needs a password's variable")
        if (self.tls_ca or self.tls_certificate) and not self.tls:
            raise ValueError(f"certificates are for TLS, so the address must start with {self.kind}s://")
        if self.tls_key and not self.tls_certificate:
            raise ValueError("a TLS key needs its certificate")

    def _check_topic(self) -> None:
        if not self.topic:
            raise ValueError("a broker needs a topic")
        if self.kind == "kafka":
            if not re.fullmatch(r"[A-Za-z0-9._-]{1,249}", self.topic):
                raise ValueError("a Kafka topic has up to 249 letters, digits, dots, hyphens and underscores")
        elif not self.topic.isprintable() or len(self.topic.encode()) >= 2**16:
            raise ValueError("an MQTT topic has up to 65,535 bytes, and no control characters")
        elif self.writes and re.search(r"[+#]", self.topic):
            raise ValueError("an output's topic cannot have the wildcards + and #")
        elif re.search(r"[^/][+#]|\+[^/]|#.", self.topic):
            raise ValueError("+ and # each stand for a whole level of a topic, and # comes last")

    @property
    def _scheme(self) -> str:
        return self.broker.partition("://")[0].strip().lower()

    @property
    def kind(self) -> str:
        return self._scheme.removesuffix("s")

    @property
    def tls(self) -> bool:
        return self._scheme != self.kind

    @property
    def servers(self) -> list[tuple[str, int]]:
        servers = []
        for server in self.broker.partition("://")[2].strip().removesuffix("/").split(","):
            if not (found := _SERVER.fullmatch(server.strip())) or not 0 < int(found[2] or 1) < 2**16:
                raise ValueError("expected a host after ://, and perhaps a port from 1 to 65535")
            servers.append((found[1], int(found[2] or _PORTS[self._scheme])))
        return servers

    @property
    def hosts(self) -> str:
        return ",".join(f"{host}:{port}" for host, port in self.servers)

    @property
    def address(self) -> str:
        return f"{self._scheme}://{self.hosts}"

    def __str__(self) -> str:
        """All that the user agrees to."""
        details = [
            f"{'writing' if self.writes else 'reading'} {self.topic}",
            self.user and f"as {self.user}",
            self.password_variable and f"with the password in ${self.password_variable}",
            self.password_variable and not self.tls and "unencrypted",
            self.client_id and f"as the client {self.client_id}",
            self.tls_certificate and f"with the certificate {self.tls_certificate}",
            self.tls_ca and f"trusting {self.tls_ca}",
        ]
        return f"{self.address} ({', '.join(str(each) for each in details if each)})"

    def password(self) -> str | None:
        if self.password_variable and self.password_variable not in os.environ:
            raise HeadraceError(f"the environment variable {self.password_variable}, for its password, is not set")
        return os.environ[self.password_variable] if self.password_variable else None

    def connector(self) -> ModuleType:
        """The module that has its `Reader` and `Writer`."""
        for file in self.tls_ca, self.tls_certificate, self.tls_key:
            if file and not file.is_file():
                raise HeadraceError(f"{file}: there is no such file")
        try:
            return import_module(f"{__package__}.{self.kind}")
        except ImportError as error:
            if (error.name or "").partition(".")[0] != _LIBRARIES[self.kind]:
                raise
            raise HeadraceError(f"its client is missing; run: pip install 'headrace[{self.kind}]'") from None
