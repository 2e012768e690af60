"""A ROS 2 graph of groundsense's nodes and Cyclone DDS, in a domain of its own."""

import itertools
import json
import os
import signal
import socket
import subprocess
import time
from pathlib import Path

from cyclonedds.core import Policy, Qos
from cyclonedds.domain import DomainParticipant
from cyclonedds.pub import DataWriter
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic
from messages import DiagnosticArray

ROOT = Path(__file__).resolve().parents[3]
PROGRAM = os.environ.get("GROUNDSENSE", ROOT / os.environ.get("CARGO_TARGET_DIR", "target") / "debug/groundsense")
PATIENCE = 20

SENSOR = Qos(Policy.Reliability.BestEffort, Policy.History.KeepLast(5))
RELIABLE = Qos(Policy.Reliability.Reliable(10**9), Policy.History.KeepAll)
LATCHED = Qos(Policy.Durability.TransientLocal, base=RELIABLE)

_domains = itertools.count(1)


def until(condition, what="it"):
    """Waits for `condition()` to be true, and gives its value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.005)
    return value


def command(*words):
    """The rows that a groundsense command gives."""
    done = subprocess.run([PROGRAM, *map(str, words), "--json"], check=True, capture_output=True, text=True)
    return json.loads(done.stdout)


class Listener:
    """Keeps all that arrives on a topic."""

    def __init__(self, reader):
        self.reader, self.kept = reader, []

    def all(self):
        while taken := self.reader.take(256):
            self.kept += [message for message in taken if message.sample_info.valid_data]
        return self.kept

    def texts(self):
        return [message.data for message in self.all()]

    def rows(self):
        return [json.loads(text) for text in self.texts()]

    def clear(self):
        self.all().clear()

    def first(self, fits=lambda _: True):
        """Waits for a message that fits."""
        return until(lambda: [own for own in self.all() if fits(own)], f"a message on {self.reader.topic.name}")[0]


class Node:
    """A `groundsense ros` process."""

    def __init__(self, words, environment, log):
        self.path = log
        with log.open("w") as file:
            self.process = subprocess.Popen([PROGRAM, "ros", *map(str, words)], env=environment, stderr=file)

    def log(self):
        return self.path.read_text()

    def stop(self, how=signal.SIGINT):
        """Gives its exit status."""
        self.process.send_signal(how)
        return self.process.wait(PATIENCE)


class Graph:
    def __init__(self, folder):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "DDS would reach a real network"
        self.folder, self.nodes, self.domain = folder, [], next(_domains)
        self.participant = DomainParticipant(self.domain)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for node in self.nodes:
            node.process.kill()
            node.process.wait()
        self.participant = None

    def start(self, *words, **settings):
        """Runs `groundsense ros WORDS`, with `settings` in its environment."""
        plain = {name: value for name, value in os.environ.items() if not name.startswith(("ROS_", "RMW_"))}
        environment = plain | {"ROS_DOMAIN_ID": str(self.domain)} | settings
        self.nodes.append(Node(words, environment, self.folder / f"node{len(self.nodes)}.log"))
        return self.nodes[-1]

    def rejoin(self):
        """What follows belongs to a new participant."""
        self.participant = DomainParticipant(self.domain)

    def topic(self, name, kind):
        return Topic(self.participant, "rt" + name if name.startswith("/") else name, kind)

    def listen(self, name, kind, qos=RELIABLE):
        """Subscribes, and waits for a publisher."""
        reader = DataReader(self.participant, self.topic(name, kind), qos)
        until(reader.get_matched_publications, f"a publisher of {name}")
        return Listener(reader)

    def diagnosis(self, text):
        """Waits for a status whose message holds `text`."""
        listener = self.listen("/diagnostics", DiagnosticArray)
        return listener.first(lambda own: text in own.status[0].message).status[0]

    def writer(self, name, kind, qos=SENSOR, waits=True):
        """Advertises, and waits for a subscriber."""
        writer = DataWriter(self.participant, self.topic(name, kind), Qos(Policy.DataRepresentation(True), base=qos))
        if waits:
            until(writer.get_matched_subscriptions, f"a subscriber to {name}")
            # The other side learns of the match a moment later, and nothing best-effort is sent again.
            time.sleep(0.3)
        return writer
