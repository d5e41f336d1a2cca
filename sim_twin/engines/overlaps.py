"""Which links overlap by construction, so that their contacts mean nothing."""

import numpy as np
from scipy.spatial.distance import cdist

from firmware_bridge.units import Floats
from robot_runtime.description.body import Body
from robot_runtime.description.geometry import Shape


def never_collide(body: Body, stand: Floats) -> list[tuple[int, int]]:
    """Links at most two hinges apart in one chain, and links that already overlap when standing."""
    parents = dict(enumerate(body.parents, 1))
    pairs = {(parent, link) for link, parent in parents.items()}
    pairs |= {(parents[parent], link) for parent, link in pairs if parent}
    placed = [
        (link, shape.moved(matrix))
        for link, matrix in enumerate(body.link_frames(stand))
        for shape in body.links[link].shapes
        if shape.collides
    ]
    centres = np.array([shape.frame[:3, 3] for _, shape in placed]).reshape(-1, 3)
    radii = np.array([np.linalg.norm(shape.size) / 2 for _, shape in placed])
    for one, other in np.argwhere(cdist(centres, centres) < radii + radii[:, None]):
        pair = placed[one][0], placed[other][0]
        if pair[0] < pair[1] and pair not in pairs and _boxes_overlap(placed[one][1], placed[other][1]):
            pairs.add(pair)
    return sorted(pairs)


def _boxes_overlap(one: Shape, other: Shape) -> bool:
    """The separating-axis test on the boxes around two shapes."""
    ours, theirs = one.frame[:3, :3].T, other.frame[:3, :3].T
    axes = np.vstack([ours, theirs, np.cross(ours[:, None], theirs).reshape(-1, 3)])
    reach = (np.abs(axes @ ours.T) @ one.size + np.abs(axes @ theirs.T) @ other.size) / 2
    return bool(np.all(np.abs(axes @ (one.frame[:3, 3] - other.frame[:3, 3])) <= reach + 1e-9))
