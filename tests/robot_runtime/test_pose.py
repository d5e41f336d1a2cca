import json
import socket
import time
from contextlib import closing

import pytest

import gaitkeeper as gk
from robot_runtime.pose.udp import UdpPoses, udp_address


@pytest.fixture
def stream():
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as sender:
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
            probe.bind(("127.0.0.1", 0))
            address = probe.getsockname()
        with closing(UdpPoses(f"udp:{address[1]}")) as poses:

            def send(t, x=0, orientation=(0, 0, 0, 1)):
                sender.sendto(json.dumps({"t": t, "position": [x, 0, 0], "orientation": orientation}).encode(), address)
                time.sleep(0.04)
                return poses.pose() and poses.pose().position[0]

            yield send


@pytest.mark.realtime
def test_only_fresh_sound_poses_count(stream):
    assert stream(100.0, x=1) == 1
    assert stream(99.9, x=2) == 1  # out of order
    assert stream(100.1, x=float("nan")) == stream(100.1, x=3, orientation=(0, 0, 0, 0)) == 1
    time.sleep(0.3)
    assert stream(100.0, x=4) is None  # a tracker that repeats its last pose
    assert stream(100.1, x=5) is None  # held up on the way
    assert stream(0.0, x=6) == 6  # the sender has restarted


def test_addresses():
    assert udp_address("udp:9000") == udp_address("udp://127.0.0.1:9000") == ("127.0.0.1", 9000)
    with pytest.raises(gk.BadInput, match="udp:PORT"):
        udp_address("udp:lots")


def test_a_trial_that_loses_tracking_is_void_and_walked_again(spider):
    with gk.connect(spider, "batch") as rig:
        gait, pose, phases = gk.load_gait(spider), rig.pose_source.pose, []
        rig.loop.listeners.append(lambda tick: phases.append(tick.phase))
        rig.pose_source.pose = lambda: None if phases.count("walk") == 20 else pose()
        first, second = gk.recover(rig, gk.load_repertoire(spider), gait, "ite").trials[:2]
        assert (first.walk.void, second.walk.void, first.proposal.cell) == (
            "tracking was lost",
            None,
            second.proposal.cell,
        )
        rig.pose_source.pose = lambda: None
        with pytest.raises(gk.RunFailed, match="void"):
            gk.recover(rig, gk.load_repertoire(spider), gait)
