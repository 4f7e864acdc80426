"""The layout of a street: a straight road with pavements, buildings, traffic and trees."""

import math
from random import Random

from mdecourse.world.props import building, car, sign, standing, tint, tree
from mdecourse.world.scene import Camera, Material, Scene, Thing

LENGTH = 400  # Of the road in metres, half of it behind the camera.
KERB = 0.12


def street(seed: int) -> Scene:
    """Return the street with this number. It is the same on every machine and at any size."""
    rng = Random(seed)
    lanes, lane = rng.choice([2, 2, 3, 4]), rng.uniform(3.0, 3.6)
    centres = [(index - (lanes - 1) / 2) * lane for index in range(lanes)]
    own_lane = rng.choice(centres)
    camera = Camera(
        x=own_lane + rng.uniform(-0.3, 0.3),
        height=rng.uniform(1.5, 1.7),
        yaw=rng.uniform(-0.15, 0.15),
        pitch=rng.uniform(-0.02, 0.02),
        speed=rng.uniform(0.5, 1.1),
        turn=rng.uniform(-0.015, 0.015),
    )
    end = rng.uniform(40, 100)
    things = [*_ground(rng, lanes, lane), building(rng, rng.uniform(-10, 10), end + 6, 60, 12)]
    for side in (-1, 1):
        things += _roadside(rng, side, lanes * lane / 2, end)
    for x in centres:
        # Traffic stands still, so none may be where the camera is about to drive.
        z = (9 if x == own_lane else 5) + rng.expovariate(1 / 22)
        while z < end - 4:
            things.append(car(rng, x + rng.uniform(-0.3, 0.3), z, math.pi * (x < 0)))
            z += 6 + rng.expovariate(1 / 25)
    bearing = rng.uniform(0, 2 * math.pi)
    return Scene(
        things,
        camera,
        sun=(math.sin(bearing), -rng.uniform(0.5, 1.5), math.cos(bearing)),
        horizon=tint(rng, (0.52, 0.62), (0.02, 0.15), (0.8, 0.98)),
        zenith=tint(rng, (0.56, 0.62), (0.1, 0.65), (0.7, 0.95)),
    )


def _ground(rng: Random, lanes: int, lane: float) -> list[Thing]:
    asphalt = tint(rng, (0.05, 0.65), (0, 0.08), (0.3, 0.5))
    road = Material(asphalt, rng.uniform(0.1, 0.2), (0.9, 0.9, 0.85), (lane, 6), (0.15, 3))
    grass = Material(tint(rng, (0.12, 0.3), (0.3, 0.6), (0.35, 0.55)), grain=0.25)
    # A line of dashes runs down the middle of the slab, which must be a border between lanes.
    slab = standing("box", ((lanes + 1) * lane + 4.4, 1, LENGTH), road, lift=-1)
    return [
        Thing("road", lanes % 2 * lane / 2, rng.uniform(0, 6), [slab]),
        Thing("ground", 0, 0, [standing("box", (LENGTH, 1, LENGTH), grass, lift=-1.02)]),
    ]


def _roadside(rng: Random, side: int, edge: float, end: float) -> list[Thing]:
    """All that lies on one side (-1 left, 1 right) of a road whose lanes end at `edge`."""
    things = []
    if rng.random() < 0.6:
        z = rng.uniform(0, 8)
        while z < min(end - 4, 60):
            things.append(car(rng, side * (edge + 1.1), z, rng.gauss(math.pi * (side < 0), 0.04)))
            z += 5.6 + rng.expovariate(1 / 6)
        edge += 2.2

    width = rng.uniform(2, 4.5)
    stone = tint(rng, (0.05, 0.15), (0.02, 0.2), (0.55, 0.75))
    joint = (0.7 * stone[0], 0.7 * stone[1], 0.7 * stone[2])
    paving = Material(joint, rng.uniform(0.08, 0.15), stone, (1, 1), (0.92, 0.92))
    pavement = standing("box", (width, KERB, LENGTH), paving)
    things.append(Thing("pavement", side * (edge + width / 2), 0, [pavement]))

    z, spacing = rng.uniform(2, 12), rng.uniform(4, 25)
    while z < end:
        things.append(rng.choice([tree, tree, sign])(rng, side * (edge + 0.8), z))
        z += 4 + rng.expovariate(1 / spacing)

    z, built_up, garden = rng.uniform(-8, 0), rng.uniform(0.4, 1), rng.choice([0, 0, 3, 9])
    while z < end:
        length, front = rng.uniform(7, 18), edge + width + rng.uniform(0, 1 + garden)
        if rng.random() < built_up:
            things.append(building(rng, side * (front + 5), z + length / 2, 10, length))
        else:
            things.append(tree(rng, side * (front + rng.uniform(1, 8)), z + length / 2))
        z += length
    return things
