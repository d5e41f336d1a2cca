"""Bytes to requests and replies to bytes, as a servo's firmware does it."""

from collections.abc import Iterator
from dataclasses import dataclass

HEADERS = {1: b"\xff\xff", 2: b"\xff\xff\xfd\x00"}
VOIDING_GAP = {1: 0.1, 2: 0.0015}  # seconds between bytes
PATTERN, STUFFED = b"\xff\xff\xfd", b"\xff\xff\xfd\xfd"
STATUS = 0x55


def _crc_of_byte(byte: int) -> int:
    crc = byte << 8
    for _ in range(8):
        crc = (crc << 1 ^ (0x8005 if crc & 0x8000 else 0)) & 0xFFFF
    return crc


_CRC_OF_BYTE = [_crc_of_byte(byte) for byte in range(256)]


def crc16(data: bytes) -> int:
    crc = 0
    for byte in data:
        crc = (crc << 8 & 0xFFFF) ^ _CRC_OF_BYTE[crc >> 8 ^ byte]
    return crc


@dataclass(frozen=True)
class Request:
    protocol: int
    id: int
    instruction: int
    parameters: bytes
    intact: bool


class Parser:
    def __init__(self, protocol: int) -> None:
        self._protocol = protocol
        self._pending = b""
        self._last_arrival = 0.0

    def feed(self, data: bytes, now: float) -> Iterator[Request]:
        if now - self._last_arrival > VOIDING_GAP[self._protocol]:
            self._pending = b""
        self._pending += data
        self._last_arrival = now
        header = HEADERS[self._protocol]
        body_at = len(header) + 1 + self._protocol  # the length takes as many bytes as the protocol's number
        while (start := self._pending.find(header)) >= 0:
            packet = self._pending = self._pending[start:]
            if len(packet) < body_at:
                return
            servo, length = packet[len(header)], int.from_bytes(packet[len(header) + 1 : body_at], "little")
            if servo == 0xFF or length <= self._protocol:
                self._pending = packet[1:]
            elif len(packet) < body_at + length:
                return
            else:
                self._pending = packet[body_at + length :]
                yield self._request(servo, packet[: body_at + length], body_at)
        self._pending = self._pending[-len(header) :]

    def _request(self, servo: int, packet: bytes, body_at: int) -> Request:
        body = packet[body_at : -self._protocol]
        intact = packet[-self._protocol :] == _check_bytes(self._protocol, packet[: -self._protocol])
        if self._protocol == 2:
            intact &= body.count(PATTERN) == body.count(STUFFED)
            body = body.replace(STUFFED, PATTERN)
        return Request(self._protocol, servo, body[0], body[1:], intact)


def status_packet(protocol: int, servo: int, error: int, data: bytes = b"") -> bytes:
    body = bytes([error]) + data if protocol == 1 else (bytes([STATUS, error]) + data).replace(PATTERN, STUFFED)
    packet = HEADERS[protocol] + bytes([servo]) + (len(body) + protocol).to_bytes(protocol, "little") + body
    return packet + _check_bytes(protocol, packet)


def _check_bytes(protocol: int, packet: bytes) -> bytes:
    return bytes([~sum(packet[2:]) & 0xFF]) if protocol == 1 else crc16(packet).to_bytes(2, "little")
