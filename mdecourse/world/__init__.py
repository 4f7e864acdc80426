"""A procedural world with exact depth and poses: `render(street(seed), size)`."""

from mdecourse.world.render import Views, render
from mdecourse.world.scene import Camera, Material, Scene, Solid, Thing
from mdecourse.world.streets import street

# Raise this whenever a seed renders differently. Runs and executed lessons record it.
VERSION = 1

__all__ = [
    "VERSION",
    "Camera",
    "Material",
    "Scene",
    "Solid",
    "Thing",
    "Views",
    "render",
    "street",
]
