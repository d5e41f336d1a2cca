"""The wire between the host and the emulated servos: who answers what, when, and what gets lost."""

import math
import random
import struct
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from firmware_bridge.emulator.framing import Parser, Request, status_packet
from firmware_bridge.emulator.servo import EmulatedServo, Refusal

PING, READ, WRITE, REBOOT, SYNC_READ, SYNC_WRITE, BULK_READ = 0x01, 0x02, 0x03, 0x08, 0x82, 0x83, 0x92
EVERYONE = 0xFE
BAUD_TOLERANCE = 0.03


@dataclass
class Conditions:
    """`loss` and `corruption` are shares of replies. `delay` holds up the next reply, and all behind it, once."""

    loss: float = 0.0
    corruption: float = 0.0
    latency: float = 0.001
    delay: float = 0.0


class Bus:
    def __init__(self, servos: Sequence[EmulatedServo], conditions: Conditions | None = None, seed: int = 0) -> None:
        self.servos, self.conditions = list(servos), conditions or Conditions()
        self._parsers = [Parser(1), Parser(2)]
        self._random = random.Random(seed)
        self._free_at = self._delivered_at = 0.0

    def receive(self, data: bytes, now: float, baud: int) -> list[tuple[float, bytes]]:
        """The replies to these bytes, each with the time at which the host's adapter hands it over."""
        deliveries = []
        byte_seconds = 10 / max(baud, 1)
        self._free_at = max(self._free_at, now) + len(data) * byte_seconds
        for request in (request for parser in self._parsers for request in parser.feed(data, now)):
            listeners = [
                servo
                for servo in self.servos
                if servo.awake
                and servo.protocol == request.protocol
                and abs(servo.baud - baud) <= BAUD_TOLERANCE * baud
            ]
            for servo, reply in self._replies(request, listeners):
                if self._random.random() < self.conditions.loss:
                    break  # those that were waiting for it stay silent too
                self._free_at += 2e-6 * servo["return_delay"] + len(reply) * byte_seconds
                deliveries.append((self._delivery_time(now), self._perhaps_corrupted(reply)))
        return deliveries

    def _delivery_time(self, sent: float) -> float:
        # The adapter passes on what it has each time its latency timer runs out.
        latency, held = self.conditions.latency, self.conditions.delay
        due = sent + math.ceil((self._free_at - sent) / latency) * latency if latency else self._free_at
        self._delivered_at, self.conditions.delay = max(self._delivered_at, due + held), 0.0
        return self._delivered_at

    def _perhaps_corrupted(self, reply: bytes) -> bytes:
        if self._random.random() >= self.conditions.corruption:
            return reply
        spoiled = bytearray(reply)
        spoiled[self._random.randrange(len(reply))] ^= self._random.randrange(1, 256)
        return bytes(spoiled)

    def _replies(self, request: Request, listeners: list[EmulatedServo]) -> Iterator[tuple[EmulatedServo, bytes]]:
        if request.intact:
            for servo in listeners:
                servo.hear_packet()
        if request.id != EVERYONE:
            yield from _one_voice([(servo, _obey(servo, request)) for servo in listeners if servo["id"] == request.id])
        elif request.intact and request.instruction == SYNC_WRITE:
            _sync_write(request, listeners)
        elif request.intact and request.instruction in (SYNC_READ, BULK_READ):
            for servo_id, address, size in _group_reads(request):
                asked = [servo for servo in listeners if servo["id"] == servo_id and servo.table.bulk_read]
                answers = list(_one_voice([(servo, _status(servo, 1, *servo.read(address, size))) for servo in asked]))
                if not answers:
                    return
                yield from answers
        elif request.intact:
            replies = [(servo, _obey(servo, request)) for servo in sorted(listeners, key=lambda servo: servo["id"])]
            if request.instruction == PING and request.protocol == 2:
                yield from replies


def _one_voice(replies: list[tuple[EmulatedServo, bytes]]) -> Iterator[tuple[EmulatedServo, bytes]]:
    """Servos that share an id talk over each other."""
    spoken = [(servo, reply) for servo, reply in replies if reply]
    if len(spoken) == 1:
        yield spoken[0]
    elif spoken:
        servo, reply = spoken[0]
        yield servo, reply[:-1] + bytes([reply[-1] ^ 0x5A])


def _status(
    servo: EmulatedServo, level: int, refusal: Refusal, data: bytes = b"", servo_id: int | None = None
) -> bytes:
    """The reply, or nothing if the servo's Status Return Level is below `level`."""
    if servo["status_level"] < level:
        return b""
    return status_packet(servo.protocol, servo["id"] if servo_id is None else servo_id, servo.error_byte(refusal), data)


def _obey(servo: EmulatedServo, request: Request) -> bytes:
    width, parameters, servo_id = request.protocol, request.parameters, servo["id"]
    address = int.from_bytes(parameters[:width], "little")
    if not request.intact:
        return _status(servo, 2, Refusal.CHECK)
    if request.instruction == PING:
        identity = struct.pack("<HB", servo["model_number"], servo["firmware"])
        return _status(servo, 0, Refusal.NONE, identity if width == 2 else b"")
    if request.instruction == READ and len(parameters) == 2 * width:
        return _status(servo, 1, *servo.read(address, int.from_bytes(parameters[width:], "little")))
    if request.instruction == WRITE:
        return _status(servo, 2, servo.write(address, parameters[width:]), servo_id=servo_id)
    if request.instruction == REBOOT and servo.table.bulk_read:  # AX servos have neither
        reply = _status(servo, 2, Refusal.NONE)
        servo.reboot()
        return reply
    return _status(servo, 2, Refusal.INSTRUCTION)


def _sync_write(request: Request, listeners: list[EmulatedServo]) -> None:
    width, parameters = request.protocol, request.parameters
    address, size = (int.from_bytes(parameters[at : at + width], "little") for at in (0, width))
    entries = parameters[2 * width :]
    if len(entries) % (size + 1) == 0:
        values = {entries[at]: entries[at + 1 : at + 1 + size] for at in range(0, len(entries), size + 1)}
        for servo in listeners:
            if servo["id"] in values:
                servo.write(address, values[servo["id"]])


def _group_reads(request: Request) -> list[tuple[int, int, int]]:
    """Each servo's id, address and size, in the order of answering."""
    parameters = request.parameters
    try:
        if request.instruction == BULK_READ and request.protocol == 1:
            return [(servo, address, size) for size, servo, address in struct.iter_unpack("BBB", parameters[1:])]
        if request.instruction == BULK_READ:
            return list(struct.iter_unpack("<BHH", parameters))
        address, size = struct.unpack("<HH", parameters[:4])
    except struct.error:
        return []
    return [(servo, address, size) for servo in parameters[4:]] if request.protocol == 2 else []
