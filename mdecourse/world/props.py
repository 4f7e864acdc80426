"""The things that stand in a street, each drawn at random around real sizes."""

import colorsys
from random import Random

from mdecourse.world.scene import Material, Solid, Thing, Triple


def tint(
    rng: Random,
    hue: tuple[float, float],
    saturation: tuple[float, float],
    value: tuple[float, float],
) -> Triple:
    """A colour with hue, saturation and value drawn from the given ranges."""
    return colorsys.hsv_to_rgb(rng.uniform(*hue) % 1, rng.uniform(*saturation), rng.uniform(*value))


def standing(shape: str, size: Triple, material: Material, lift: float = 0, z: float = 0) -> Solid:
    """A solid whose underside is `lift` above the ground."""
    return Solid(shape, (0, -lift - size[1] / 2, z), size, material)


def building(rng: Random, x: float, z: float, width: float, length: float) -> Thing:
    """A block of one to five storeys, `width` across the road and `length` along it."""
    storey, bay = rng.uniform(2.8, 3.3), rng.uniform(2.0, 3.4)
    wall = Material(
        tint(rng, (-0.02, 0.16), (0.05, 0.5), (0.5, 0.95)),
        grain=rng.uniform(0.05, 0.2),
        mark_colour=tint(rng, (0.52, 0.62), (0.1, 0.45), (0.12, 0.4)),
        mark_spacing=(bay, storey),
        mark_size=(bay * rng.uniform(0.35, 0.65), storey * rng.uniform(0.4, 0.55)),
    )
    # Marks are centred on a face, so an odd number of storeys gives whole rows of windows.
    # For an even number, one more is sunk into the ground.
    storeys = rng.randint(1, 5)
    sunk = storey * (1 - storeys % 2)
    block = standing("box", (width, storeys * storey + sunk, length), wall, lift=-sunk)
    slate = Material(tint(rng, (0, 0.08), (0, 0.5), (0.25, 0.5)))
    roof = standing("box", (width + 0.5, 0.35, length + 0.5), slate, lift=storeys * storey)
    return Thing("building", x, z, [block, roof])


def car(rng: Random, x: float, z: float, yaw: float) -> Thing:
    """A car or, one time in five, a van."""
    van = rng.random() < 0.2
    width, length = rng.uniform(1.65, 1.9), rng.uniform(3.8, 4.7) + 0.6 * van
    waist, glass_height = rng.uniform(0.6, 0.72) + 0.35 * van, rng.uniform(0.45, 0.55) + 0.2 * van
    paint = Material(tint(rng, (0, 1), (0, 0.85), (0.25, 0.95)), grain=rng.uniform(0.06, 0.14))
    glass, tyre = Material((0.13, 0.18, 0.23), grain=0.3), Material((0.07, 0.07, 0.07))
    cabin = length * (0.8 if van else 0.6)
    solids = [
        standing("box", (width, waist, length), paint, lift=0.25),
        standing("cabin", (width - 0.06, glass_height, cabin), glass, 0.25 + waist, z=-0.3),
        standing(
            "box", (0.8 * width, 0.06, 0.62 * cabin), paint, 0.25 + waist + glass_height, -0.3
        ),
    ]
    for side in (-1, 1):
        for end, lamp in ((-1, (0.75, 0.08, 0.06)), (1, (0.95, 0.95, 0.85))):
            hub = (side * (width / 2 - 0.1), -0.32, end * 0.31 * length)
            solids.append(Solid("wheel", hub, (0.24, 0.64, 0.64), tyre))
            corner = (side * (width / 2 - 0.25), -waist - 0.05, end * length / 2)
            solids.append(Solid("box", corner, (0.36, 0.16, 0.04), Material(lamp, grain=0)))
    return Thing("car", x, z, solids, yaw)


def tree(rng: Random, x: float, z: float) -> Thing:
    """A trunk under a round crown."""
    trunk, crown = rng.uniform(2.0, 3.0), rng.uniform(2.0, 4.0)
    leaves = Material(tint(rng, (0.17, 0.36), (0.45, 0.75), (0.3, 0.6)), rng.uniform(0.3, 0.45))
    solids = [
        standing("box", (0.32, trunk + 0.5, 0.32), Material((0.33, 0.24, 0.16), grain=0.25)),
        standing("ball", (crown, crown * rng.uniform(0.9, 1.3), crown), leaves, lift=trunk),
    ]
    return Thing("tree", x, z, solids, rng.uniform(0, 1.6))


def sign(rng: Random, x: float, z: float) -> Thing:
    """A coloured plate on a pole."""
    height = rng.uniform(2.2, 3.0)
    plate = Material(
        tint(rng, (0.55, 1.15), (0.7, 0.9), (0.6, 0.9)), 0.05, (1, 1, 1), (1, 1), (0.4, 0.15)
    )
    solids = [
        standing("box", (0.12, height, 0.12), Material((0.45, 0.46, 0.48))),
        standing("box", (0.7, 0.7, 0.06), plate, lift=height),
    ]
    return Thing("sign", x, z, solids)
