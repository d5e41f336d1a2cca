"""Sends one rigid body from a motion-capture system to `--pose udp:PORT`.

    pip install motioncapture
    python mocap_bridge.py optitrack MOCAP_HOST BODY_NAME ROBOT_HOST PORT

Set the system to z up, and define the body while the robot stands level and faces along x.
"""

import json
import math
import socket
import sys
import time


def datagram(body):
    turn = body.rotation
    position, orientation = [float(value) for value in body.position], [turn.x, turn.y, turn.z, turn.w]
    tracked = all(map(math.isfinite, position + orientation))
    return json.dumps({"t": time.monotonic(), "position": position, "orientation": orientation}).encode() * tracked


def relay(system, name, address):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        while True:
            system.waitForNextFrame()
            # While the body is hidden nothing is sent, which the robot takes as lost tracking.
            if name in system.rigidBodies and (message := datagram(system.rigidBodies[name])):
                sender.sendto(message, address)


if __name__ == "__main__":
    import motioncapture

    kind, host, name, robot, port = sys.argv[1:]
    relay(motioncapture.connect(kind, {"hostname": host}), name, (robot, int(port)))
