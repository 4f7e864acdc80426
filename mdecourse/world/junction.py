"""A drive round a right-angle corner, at changing speed: a path that odometry cannot guess."""

import math
from dataclasses import replace
from random import Random

from mdecourse.errors import require_between
from mdecourse.world.poses import along_arc
from mdecourse.world.scene import Camera, Scene, Thing
from mdecourse.world.streets import street

LEG, RADIUS = 22, 9  # Metres of straight road before and after the bend, and the bend's radius.
APART = 2 * 10**9  # Added to seeds, so that no street of the data sets comes up.
FLAT = ("road", "pavement", "ground")


def corner_drive(seed: int, frames: int = 80) -> list[Scene]:
    """A scene for each frame of a drive of 58 m. The car slows to a third for the corner.

    The scenes share their things and light, and differ only in the camera.
    """
    require_between("frames", frames, 2, 10_000)
    rng = Random(f"corner {seed}")
    side, bend = rng.choice([-1, 1]), RADIUS * math.pi / 2
    first = street(APART + 2 * seed, "none", curvature=0, length=LEG + RADIUS + 30)
    second = street(APART + 2 * seed + 1, "none", curvature=0, length=LEG + RADIUS + 45)
    start = replace(first.camera, x=0, yaw=0)
    bending = replace(start, z=LEG, speed=1, turn=side / RADIUS)

    def camera_at(along: float) -> Camera:
        turning = min(max(along - LEG, 0), bend)
        x, z, yaw = along_arc(bending, turning)
        x, z = x + side * max(along - LEG - bend, 0), z + min(along - LEG, 0)
        return replace(start, x=x, z=z, yaw=yaw, pitch=start.pitch + 0.004 * math.sin(along))

    # The second street crosses the first. Whatever stands in the other one's way is cleared.
    crossing = LEG + RADIUS
    for thing in second.things:
        thing.x, thing.z = side * thing.z, crossing - side * thing.x
        thing.yaw, thing.lift = thing.yaw + side * math.pi / 2, thing.lift + 0.004
    for things, middle in [(first.things, crossing), (second.things, 0)]:
        for pavement in (thing for thing in things if thing.label == "pavement"):
            pavement.solids = [one for one in pavement.solids if abs(one.centre[2] - middle) > 10]
    things = [one for one in first.things if _clears(one, abs(one.z - crossing))]
    things += [one for one in second.things if one.label != "ground" and _clears(one, abs(one.x))]

    # The speed follows a cosine, from 1.5 times its mean down to 0.5 and up again.
    shares = [frame / (frames - 1) for frame in range(frames)]
    places = [(2 * LEG + bend) * (t + 0.5 * math.sin(math.tau * t) / math.tau) for t in shares]
    return [Scene(things, camera_at(along), first.light) for along in places]


def _clears(thing: Thing, distance: float) -> bool:
    """Whether it may stay, at this distance from the middle of the other street."""
    return thing.label in FLAT or distance > (17 if thing.label in ("building", "fence") else 10)
