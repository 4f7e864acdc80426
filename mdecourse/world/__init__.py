"""A procedural world whose truth is known: `render(street(seed), size)`. See `docs/world.md`."""

from mdecourse.world import sensors
from mdecourse.world.junction import corner_drive
from mdecourse.world.medley import medley
from mdecourse.world.motion import Motion, motion
from mdecourse.world.render import Views, render
from mdecourse.world.rooms import room
from mdecourse.world.scene import LABELS, Camera, Light, Marks, Material, Scene, Solid, Thing
from mdecourse.world.streets import TRAFFIC, street

# Raise this whenever a seed renders differently. Runs and executed lessons record it.
VERSION = 2

__all__ = [
    "LABELS",
    "TRAFFIC",
    "VERSION",
    "Camera",
    "Light",
    "Marks",
    "Material",
    "Motion",
    "Scene",
    "Solid",
    "Thing",
    "Views",
    "corner_drive",
    "medley",
    "motion",
    "render",
    "room",
    "sensors",
    "street",
]
