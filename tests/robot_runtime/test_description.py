import math

import numpy as np
import pytest
import trimesh

import gaitkeeper as gk
from gaitkeeper.export import export_urdf, export_yaml

# From the README of the Revolve bodies: modules, hinges, vertical hinges, tree pairs.
BODIES = {
    "spider9": (17, 8, 4, 10), "gecko7": (13, 6, 2, 7), "snake": (9, 4, 2, 3), "babyA": (16, 8, 3, 9),
    "babyB": (21, 10, 7, 12), "babyC": (32, 16, 6, 17), "gecko12": (23, 11, 6, 12), "gecko17": (33, 16, 6, 17),
    "spider13": (25, 12, 8, 14), "spider17": (33, 16, 8, 18),
}  # fmt: skip


def hinge_places(robot):
    """Each hinge's position and how vertical it is, in an order that does not depend on names."""
    places = robot.body.link_frames(robot.stand)[1:]
    axes = [place[:3, :3] @ hinge.axis for place, hinge in zip(places, robot.body.hinges, strict=True)]
    return sorted(np.round([*place[:3, 3], *axis], 6).tolist() for place, axis in zip(places, axes, strict=True))


@pytest.mark.parametrize("name", BODIES)
def test_revolve_bodies_have_the_published_counts_and_run(data, name):
    modules, hinges, vertical, pairs = BODIES[name]
    robot = gk.load_robot(data / "bodies" / f"{name}.yaml")
    assert (len(robot.joints), len(robot.cpg_pairs)) == (hinges, pairs)
    assert sum(abs(place[5]) == 1 for place in hinge_places(robot)) == vertical
    assert robot.body.mass == pytest.approx(0.25 + 0.069 * hinges + 0.03 * (modules - hinges - 1))
    for engine in ("twin", "batch"):
        with gk.connect(robot, engine) as rig:
            assert rig.walk(gk.load_gait(robot), 2, hold=False).tracking_rms < 0.3


@pytest.mark.parametrize(
    ("name", "file"),
    [("spider", "spider9"), ("gecko", "gecko7"), ("snake", "snake"), ("baby_a", "babyA"), ("baby_b", "babyB")],
)
def test_built_in_bodies_are_the_papers(data, robots, name, file):
    assert hinge_places(robots(name)) == hinge_places(gk.load_robot(data / "bodies" / f"{file}.yaml"))


def test_the_gecko_walks_head_first(data):
    spine = [place for place in hinge_places(gk.load_robot(data / "bodies" / "gecko7.yaml")) if place[5]]
    assert max(place[0] for place in spine) == pytest.approx(-(0.089 / 2 + 0.0335))


@pytest.mark.parametrize(("name", "joints", "legs", "mass"), [("pexod", 18, 6, 2.495), ("pexod_damaged", 15, 5, 2.251)])
def test_resibots_urdfs_have_the_published_counts_and_run(data, name, joints, legs, mass):
    robot = gk.load_robot(data / "resibots" / f"{name}.urdf")
    assert (len(robot.joints), len(robot.legs), robot.body.mass) == (joints, legs, pytest.approx(mass))
    assert robot.motors.torque_limit.max() < 3  # from our table, not the file's 30 N m
    for engine in ("twin", "batch"):
        with gk.connect(robot, engine) as rig:
            assert rig.walk(gk.load_gait(robot), 2, hold=False).tracking_rms < 0.3


def test_the_hexapod_has_the_papers_measures(hexapod):
    assert hexapod.body.mass == pytest.approx(1.6 + 6 * 0.26)
    assert hexapod.body.clearance(hexapod.stand) == pytest.approx(0.145)
    assert hexapod.body.clearance(hexapod.rest) == pytest.approx(0.02, abs=0.01)  # its belly is down
    assert hexapod.body.link_frames(hexapod.stand)[6, :3, 3] == pytest.approx([0, -0.245, 0])


@pytest.mark.parametrize("name", gk.built_in_robots())
@pytest.mark.parametrize(("suffix", "export"), [("yaml", export_yaml), ("urdf", export_urdf)])
def test_an_exported_robot_reads_back_the_same(robots, tmp_path, name, suffix, export):
    robot, path = robots(name), tmp_path / f"{name}.{suffix}"
    path.write_text(export(robot))
    again = gk.load_robot(path)
    assert hinge_places(again) == hinge_places(robot)
    for ours, theirs in zip(robot.body.links, again.body.links, strict=True):
        assert ours.inertia.tensor == pytest.approx(theirs.inertia.tensor, abs=1e-9)
    assert suffix == "urdf" or again.identity == robot.identity


def test_a_rod_has_its_textbook_inertia(write_robot):
    inertia = gk.load_robot(write_robot(mass=0.3, length=0.2)).body.links[1].inertia
    assert inertia.centre == pytest.approx([0.1, 0, 0])
    assert inertia.tensor[1, 1] == pytest.approx(0.3 * (0.2**2 / 12 + 0.005**2 / 4))


def urdf(tmp_path, *elements):
    path = tmp_path / "robot.urdf"
    path.write_text(f"<robot name='r'>{''.join(elements)}</robot>")
    return path


def link(name, solid="<box size='.1 .1 .1'/>"):
    return f"<link name='{name}'><collision><geometry>{solid}</geometry></collision></link>"


def joint(parent, child, kind="continuous"):
    return f"<joint name='{parent}{child}' type='{kind}'><parent link='{parent}'/><child link='{child}'/></joint>"


def test_a_mesh_becomes_the_box_around_it(tmp_path):
    (tmp_path / "meshes").mkdir()
    trimesh.creation.box((10, 20, 30)).export(tmp_path / "meshes" / "leg.stl")
    mesh = "<mesh filename='package://anything/meshes/leg.stl' scale='.001 .001 .001'/>"
    robot = gk.load_robot(urdf(tmp_path, link("a"), link("b", mesh), joint("a", "b")))
    assert sorted(robot.body.links[1].shapes[0].size) == pytest.approx([0.01, 0.02, 0.03])
    assert robot.upper[0] == pytest.approx(math.pi, abs=0.01)  # a servo's travel bounds a continuous joint


@pytest.mark.parametrize(
    ("elements", "cause"),
    [
        ([link("a"), link("b"), joint("a", "b"), joint("b", "a")], "loop"),
        ([link("r"), link("a"), link("b"), joint("a", "b"), joint("b", "a")], "lead back"),
        ([link("a"), joint("a", "b")], "not there"),
        ([link("a"), link("b"), joint("a", "b", "prismatic")], "revolute or fixed"),
        ([link("a"), link("b"), joint("a", "b", "fixed")], "no joints"),
        ([link("a", "<box size='1 nan 1'/>")], "finite"),
        ([link("a", "<box size='100 100 20'/>")], "metres"),
        ([link("a", "<mesh filename='gone.stl'/>")], "does not exist"),
        (["<link"], "not valid XML"),
    ],
)
def test_a_bad_urdf_names_its_cause(tmp_path, elements, cause):
    with pytest.raises(gk.BadInput, match=cause):
        gk.load_robot(urdf(tmp_path, *elements))


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"servos": "XL430-W250"}, "servos: unknown key"),
        ({"servo": "XL430"}, "Did you mean 'XL430-W250'"),
        ({"mass": float("nan")}, "mass: .*finite"),
        ({"format": "gaitkeeper-robot/2"}, "Upgrade"),
        ({"format": "gaitkeeper-gait/1"}, "is a gait file"),
        ({"joints": {"knee": {"id": 2}}}, "no joint 'knee'"),
        ({"joints": {"*": {"range": [1, -1]}}}, "lower limit first"),
        ({"joints": {"*": {"range": [-90, 90]}}}, "radians"),
        ({"joints": {"*": {"rest": 3}}}, "outside the joint's range"),
        ({"generator": "periodic"}, "three joints"),
        ({"urdf": "other.urdf"}, "exactly one form"),
    ],
)
def test_a_bad_robot_file_names_the_file_and_the_cause(write_robot, keys, cause):
    with pytest.raises(gk.BadInput, match=rf"robot\.yaml.*{cause}"):
        gk.load_robot(write_robot(**keys))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("just words", "key: value"),
        ("name: a\nname: b", "line 2 repeats"),
        ("a: [1", "not valid YAML"),
        ("body: &loop {children: {1: *loop}}", "aliases"),
        ("a: " + "[" * 5000, "nested"),
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(30)), "aliases"),
    ],
    ids=range(7),
)
def test_unusable_yaml_is_refused(tmp_path, text, cause):
    (tmp_path / "robot.yaml").write_text(text)
    with pytest.raises(gk.BadInput, match=cause):
        gk.load_robot(tmp_path / "robot.yaml")


def test_keywords_may_be_in_any_letter_case(write_robot):
    settings = gk.load_robot(write_robot(axis="-Y", estop="Hold", generator="POSTURE")).settings
    assert (settings.limbs["rod"].segments[0].axis, settings.estop, settings.generator.kind) == (
        "-y",
        "hold",
        "posture",
    )


def test_a_no_break_space_is_named_with_its_line(tmp_path):
    (tmp_path / "robot.yaml").write_text("# pasted\nformat:\xa0gaitkeeper-robot/1\nname: x\n", "utf-8")
    with pytest.raises(gk.BadInput, match="line 2 has a no-break space"):
        gk.load_robot(tmp_path / "robot.yaml")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_the_same_robot(spider, tmp_path, encoding):
    (tmp_path / "robot.YAML").write_text(spider.path.read_text(), encoding, newline="\r\n")
    assert gk.load_robot(tmp_path / "robot.YAML").identity == spider.identity
