import numpy as np
import pytest

import gaitkeeper as gk
from robot_runtime.repertoire.grid import picture


def test_the_nature_map_imports_whole_and_its_best_row_is_the_first_trial(data, hexapod, tmp_path):
    gk.import_repertoire(data / "resibots" / "archive0.dat", "nature", hexapod).save(tmp_path / "map.npz")
    imported = gk.load_repertoire(hexapod, tmp_path / "map.npz")
    assert len(imported) == np.isfinite(picture(imported.descriptors, imported.performance)).sum() == 13_161
    assert imported.summary()["best"] == pytest.approx(2.13 / 5)
    assert imported.summary()["best_descriptor"] == [0.35, 0.29, 0.68, 0.26, 0.5, 0.57]
    assert gk.IntelligentTrialAndError(imported).ask() == 2843


@pytest.fixture
def columns():
    rng = np.random.default_rng(0)
    return {
        "distance": rng.uniform(1.1, 2, (5, 1)),
        "descriptor": rng.random((5, 6)),
        "centroid": rng.random((5, 6)),
        "genome": rng.random((5, 36)),
    }


def text(columns, *order):
    return "".join(
        " ".join(f"{value:.6f}" for value in row) + " \n" for row in np.hstack([columns[name] for name in order])
    )


@pytest.mark.parametrize(
    ("layout", "order"),
    [
        ("nature", ("descriptor", "distance", "genome")),
        ("pyite", ("distance", "descriptor", "genome")),
        ("pymap-elites", ("distance", "centroid", "descriptor", "genome")),
    ],
)
@pytest.mark.parametrize(
    "resave",
    [
        str,
        lambda clean: "\ufeffMy archive\r\n\r\n" + clean.replace("\n", "\r\n\r\n"),
        lambda clean: clean.replace(" ", ","),
        lambda clean: clean.replace(" ", ", "),
        lambda clean: clean.replace(".", ",").replace(" ", ";"),
        lambda clean: clean.replace(" ", "\t"),
        lambda clean: "".join(f'"{line} "\n' for line in clean.splitlines()),
    ],
)
def test_each_layout_as_people_save_it(hexapod, tmp_path, columns, layout, order, resave):
    (tmp_path / "archive.dat").write_bytes(resave(text(columns, *order)).encode())
    imported = gk.import_repertoire(tmp_path / "archive.dat", layout, hexapod, seconds=10)
    assert imported.performance == pytest.approx(columns["distance"][:, 0] / 10, abs=2e-6)
    assert imported.descriptors == pytest.approx(columns["descriptor"], abs=2e-6)
    assert imported.parameters == pytest.approx(columns["genome"], abs=2e-6)


@pytest.mark.parametrize(
    ("layout", "spoil", "cause"),
    [
        ("pyite", str, "line 1: .*Check --layout"),
        ("pymap-elites", str, "43 columns.* 49"),
        ("nature", lambda clean: clean[:-100], "line 5: it has"),
        ("nature", lambda clean: "nan" + clean[8:], "line 1: it holds"),
        ("nature", lambda clean: "oops" + clean[8:], "line 1: "),
    ],
)
def test_a_wrong_layout_or_row_is_named(hexapod, tmp_path, columns, layout, spoil, cause):
    (tmp_path / "archive.dat").write_text(spoil(text(columns, "descriptor", "distance", "genome")))
    with pytest.raises(gk.BadInput, match=cause):
        gk.import_repertoire(tmp_path / "archive.dat", layout, hexapod)


@pytest.mark.parametrize("kept", [0.001, 0.5, 0.999])
def test_a_truncated_repertoire_is_refused(spider, tmp_path, kept):
    whole = (spider.path.parent / spider.settings.repertoire).read_bytes()
    (tmp_path / "map.npz").write_bytes(whole[: int(len(whole) * kept)])
    with pytest.raises(gk.BadInput, match="cut short"):
        gk.Repertoire.load(tmp_path / "map.npz")


def test_another_robot_refuses_a_repertoire(hexapod):
    with pytest.raises(gk.BadInput, match="made for 'spider'"):
        gk.load_repertoire(hexapod, "spider")
