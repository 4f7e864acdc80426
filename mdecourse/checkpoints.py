"""Run folders: `model.json`, `model.safetensors` and `history.csv`. Nothing is pickled.

`model.json` never changes after the run starts. The weights, their step and, until the run ends,
the optimisers' state share one file that is replaced whole, so the folder is always consistent.
"""

import copy
import csv
import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, get_args

from safetensors import SafetensorError
from safetensors.torch import load as from_bytes
from safetensors.torch import save as to_bytes
from torch import Tensor, tensor

from mdecourse import methods
from mdecourse.errors import UserError
from mdecourse.files import PARTIAL, atomic
from mdecourse.geometry import Kind
from mdecourse.model import Model, Settings
from mdecourse.nets.resizing import set_layer_widths

FORMAT = 1
CARD, WEIGHTS, HISTORY = "model.json", "model.safetensors", "history.csv"
SHIPPED = Path(__file__).with_name("shipped")  # Each folder in it opens by its name alone.


def card(model: Model) -> dict[str, Any]:
    """The contents of `model.json`."""
    if model.recipe.blueprint is None:
        raise UserError("Only a recipe from methods.build can be saved. Register it with @method.")
    entries = {
        "format": FORMAT,
        "recipe": asdict(model.recipe.blueprint),
        "kind": model.recipe.kind,
        "settings": asdict(model.settings),
        "scenes": sorted(model.scenes),
    }
    return json.loads(json.dumps(entries))  # As it will be read back, with lists for tuples.


def require_unused(folder: Path, resumable: bool = True) -> None:
    """Refuse a path that holds anything."""
    if folder.is_file() or any(not path.match(PARTIAL) for path in folder.glob("*")):
        hint = (
            ", or add --resume to go on with it" if resumable and (folder / CARD).exists() else ""
        )
        raise UserError(f"{folder} already exists and is left as it is. Choose a new folder{hint}.")


def save(model: Model, folder: Path | str, compact: bool = False) -> None:
    """Store a model in a new folder. A `compact` one has float16 weights, and no history."""
    require_unused(Path(folder))
    if compact:
        model = replace(model, recipe=copy.deepcopy(model.recipe), history=[])
        for weight in model.recipe.parameters():
            weight.data = weight.data.half()
    write(model, Path(folder), {})


def write(model: Model, folder: Path, optimiser_state: Mapping[str, Tensor]) -> None:
    """Create or update the folder of a run."""
    for leftover in folder.glob(PARTIAL):
        leftover.unlink()
    if not (folder / CARD).exists():
        text = json.dumps(card(model), indent=1)
        with atomic(folder / CARD) as path:
            path.write_text(text + "\n", encoding="utf-8")
    # The history goes first, so that it is never shorter than the weights' step.
    columns = dict.fromkeys(["step", "seconds", "loss", *(k for row in model.history for k in row)])
    with atomic(folder / HISTORY) as path, path.open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, columns)
        table.writeheader()
        table.writerows(
            {key: f"{value:.8g}" for key, value in row.items()} for row in model.history
        )
    tensors = {**model.recipe.state_dict(), **optimiser_state, "step": tensor(model.step)}
    with atomic(folder / WEIGHTS) as path:
        path.write_bytes(to_bytes({k: v.cpu().contiguous().clone() for k, v in tensors.items()}))


def read_card(folder: Path) -> dict[str, Any]:
    """Read `model.json`, and refuse what this version cannot understand."""
    if not (folder / CARD).is_file():
        raise UserError(f"{folder} is not a run folder: it has no {CARD}.")
    try:
        entries = json.loads((folder / CARD).read_bytes())
        newer = entries["format"] > FORMAT
        if not newer:
            (
                methods.Blueprint(**entries["recipe"]),
                Settings(**entries["settings"]),
                entries["scenes"],
                get_args(Kind).index(entries["kind"]),
            )
    except (ValueError, KeyError, TypeError) as error:
        raise UserError(f"{folder / CARD} is damaged ({type(error).__name__}: {error}).") from None
    if newer:
        raise UserError(f"{folder} was saved by a newer mdecourse. Update the course to open it.")
    return entries


def restore(model: Model, folder: Path) -> dict[str, Tensor]:
    """Load a folder's weights and step into `model`, and return the optimisers' state."""
    try:
        # Read, not mapped into memory: Windows could not replace a mapped file at the next save.
        tensors = from_bytes((folder / WEIGHTS).read_bytes())
        model.step = int(tensors.pop("step"))
    except (OSError, SafetensorError, KeyError) as error:
        raise UserError(f"{folder / WEIGHTS} is missing or damaged ({error}).") from None
    optimiser_state = {k: tensors.pop(k) for k in list(tensors) if k.startswith("optimiser.")}
    try:
        model.recipe.load_state_dict(tensors)  # Strictly: weights that half fit train to nonsense.
    except RuntimeError:
        raise UserError(
            f"The weights in {folder} do not fit the networks that {CARD} names."
        ) from None
    return optimiser_state


def read_history(folder: Path) -> list[dict[str, float]]:
    """Read `history.csv`, if there is one."""
    path = folder / HISTORY
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines() if path.exists() else []
        rows = [{k: float(v) for k, v in row.items() if v} for row in csv.DictReader(lines)]
        return [row | {"step": int(row["step"]), "seconds": row["seconds"]} for row in rows if row]
    except (ValueError, TypeError, KeyError, csv.Error):
        raise UserError(
            f"{path} is not the comma-separated table of numbers that training wrote. "
            "Move it away to go on without the history."
        ) from None


def load(folder: Path | str, history: bool = True) -> Model:
    """Open a run folder or a shipped model, on the CPU. Nothing is downloaded."""
    folder = Path(folder)
    if not folder.exists():
        names = [one.name for one in SHIPPED.iterdir()]
        if str(folder) not in names:
            raise UserError(
                f"{folder} is not a run folder, or a shipped model: {', '.join(names)}."
            )
        folder = SHIPPED / folder
    entries = read_card(folder)
    plan = methods.Blueprint(**entries["recipe"])
    recipe = methods.build(
        plan.method, plan.size, network=plan.network, pretrained=False, **plan.options
    )
    recipe.blueprint, recipe.scenes = plan, frozenset(entries["scenes"])
    recipe.kind = entries["kind"]  # A student's is its teacher's.
    try:
        set_layer_widths(recipe.networks["depth"], plan.widths or {})
    except (AttributeError, ValueError, TypeError, RuntimeError) as error:
        raise UserError(f"The widths in {folder / CARD} are damaged ({error}).") from None
    settings = entries["settings"] | {"resolution": tuple(entries["settings"]["resolution"])}
    model = Model(recipe.eval(), Settings(**settings))
    restore(model, folder)
    model.history = read_history(folder)[: model.step] if history else []
    return model
