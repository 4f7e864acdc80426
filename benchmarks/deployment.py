"""Prune, distil and export `unet`, and time it beside a plain Monodepth2 at 192 x 640.

python benchmarks/deployment.py BASELINE [--out FOLDER] [--every-network]

BASELINE is a Python file with a class `DepthNet`. Ours are trained and scored at
64 x 192, but timed on every pixel of 192 x 640. With --out, their runs are kept and gone on with.
"""

import argparse
import runpy
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from mdecourse import deployment, methods
from mdecourse.comparison.costs import hardware, latencies, multiply_adds
from mdecourse.errors import UserError
from mdecourse.evaluation import evaluate
from mdecourse.model import Model
from mdecourse.training import train

SIZE = (192, 640)


def export_every_network(like: Model, folder: Path) -> None:
    """Export the untrained networks of lessons 12 to 14, at a size that nothing divides."""
    print("\n| Network | Largest relative difference from PyTorch |\n|---|---|")
    for name in [one.name for one in methods.METHODS.values() if "12" <= one.lesson <= "14"]:
        model = replace(like, recipe=methods.build(name))
        try:
            result = f"{deployment.export(model, folder / f'{name}.onnx', (75, 203)):.0e}"
        except UserError as error:
            result = str(error)
        print(f"| `{name}` | {result} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline")
    parser.add_argument("--out", type=Path)
    parser.add_argument("--every-network", action="store_true")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        out, image = arguments.out or Path(scratch), torch.rand(1, 3, *SIZE)
        teacher = train("unet", out=out / "teacher", resume=True)
        pruned = deployment.prune(teacher, 0.7)
        settings: dict[str, Any] = {"steps": 7500, "resume": True}  # Small networks need longer.
        models = {
            "Teacher": teacher,
            "Pruned": train(pruned.recipe, out=out / "pruned", **settings),
            "Distilled": deployment.distil(
                teacher, pruned, labels=0.8, out=out / "distilled", **settings
            ),
        }
        networks = {"Baseline": runpy.run_path(arguments.baseline)["DepthNet"]().eval()}
        networks |= {name: one.recipe.networks["depth"].cpu() for name, one in models.items()}
        calls = {(name, "PyTorch"): partial(one, image) for name, one in networks.items()}
        for name, model in models.items():
            deployment.export(model, path := Path(scratch, f"{name}.onnx"), SIZE)
            calls[name, "ONNX Runtime"] = partial(deployment.open_exported(path), image)
        torch.onnx.export(
            networks["Baseline"],
            (image,),
            path,
            input_names=["image"],
            verbose=False,
            external_data=False,
        )
        calls["Baseline", "ONNX Runtime"] = partial(deployment.open_exported(path), image)
        times = latencies(calls, rounds=10)

        print(hardware(torch.device("cpu")))
        print("| Network | Abs Rel | Multiply-adds | PyTorch (ms) | ONNX Runtime (ms) |")
        print("|---" * 5 + "|")
        for name, network in networks.items():
            error = f"{evaluate(models[name])['abs_rel']:.3f}" if name in models else ""
            print(
                f"| {name} | {error} | {multiply_adds(network, image) / 1e6:,.0f} M "
                f"| {times[name, 'PyTorch']:.1f} | {times[name, 'ONNX Runtime']:.1f} |"
            )
        if arguments.every_network:
            export_every_network(teacher, Path(scratch))


if __name__ == "__main__":
    main()
