import resource
import subprocess
import sys

import numpy as np
import pytest

from gaitkeeper.catalogue import repertoire_path

MEMORY_CAP = 2 * 2**30
SHOW, IMPORT = "robot show {}", "repertoire import {} --layout nature --robot hexapod --out map.npz"
HINGE = '<joint name="{0}{1}" type="continuous"><parent link="{0}"/><child link="{1}"/></joint>'
BOX = '<collision><geometry><box size="1 1 1"/></geometry></collision>'


def urdf(*parts):
    return f"<robot>{''.join(parts)}</robot>"


def doubling(first, later):
    return first + "".join(later.format(number, number - 1) for number in range(1, 40))


# For each file: its text, the command that reads it, and the cause that must be named.
CASES = {
    "aliases.yaml": (lambda: doubling("a0: &a0 [x]\n", "a{0}: &a{0} [*a{1}, *a{1}]\n"), SHOW, "aliases"),
    "nested.yaml": (lambda: "body: " + "[" * 100_000, SHOW, "nested"),
    "long.yaml": (
        lambda: "format: gaitkeeper-robot/1\nname: x\nmodules:\n  front:\n" + "  - {hinge: h}\n" * 5000,
        SHOW,
        "64 joints",
    ),
    "entities.urdf": (
        lambda: (
            "<!DOCTYPE r [" + doubling('<!ENTITY a0 "x">', '<!ENTITY a{0} "&a{1};&a{1};">') + "]><robot>&a39;</robot>"
        ),
        SHOW,
        "amplification",
    ),
    "loop.urdf": (
        lambda: urdf('<link name="a"/><link name="b"/>', HINGE.format("a", "b"), HINGE.format("b", "a")),
        SHOW,
        "loop",
    ),
    "shapes.urdf": (
        lambda: urdf(f'<link name="a">{BOX * 50_000}</link><link name="b"/>', HINGE.format("a", "b")),
        "run {} --backend batch",
        "collision shapes",
    ),
    "rows.dat": (lambda: "1\n" * 30_000_000, IMPORT, "lines"),
    "columns.dat": (lambda: "1 " * 30_000_000, IMPORT, "characters"),
}


def refusal(command, path):
    done = subprocess.run(
        [sys.executable, "-m", "gaitkeeper", *command.format(path.name).split()],
        cwd=path.parent,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (MEMORY_CAP, MEMORY_CAP)),
    )
    path.unlink()
    assert done.returncode == 2, done.stderr
    (line,) = done.stderr.splitlines()
    return line


@pytest.mark.parametrize("name", CASES)
def test_it_is_refused_in_one_line_under_a_cap_on_memory(tmp_path, name):
    text, command, cause = CASES[name]
    (tmp_path / name).write_text(text())
    assert cause in refusal(command, tmp_path / name).replace(name, "")


def test_a_small_archive_of_very_many_numbers_is_refused(tmp_path):
    arrays = dict(np.load(repertoire_path("spider"))) | {"parameters": np.zeros((8_000_000, 25), np.int8)}
    np.savez_compressed(tmp_path / "map.npz", **arrays)
    assert "50000000 numbers" in refusal("repertoire show {}", tmp_path / "map.npz")
