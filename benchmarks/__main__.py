"""Run the benchmarks, each in a process of its own. All of them take about two hours.

python benchmarks [PART ...] [--baseline FILE] [--data FOLDER]
"""

import argparse
import subprocess
import sys
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help="by default all")
    parser.add_argument("--baseline", help="a plain Monodepth2: see step.py and accuracy.py")
    parser.add_argument("--data", help="a folder of real samples: see docs/benchmarks.md")
    arguments = parser.parse_args()
    real = [arguments.data] if arguments.data else []
    plain = [arguments.baseline] if arguments.baseline else "--baseline"
    # Each part's arguments, or the option that it cannot do without.
    parts: dict[str, list[str] | str] = {
        "devices": [],
        "step": plain,
        "accuracy": plain,
        "deployment": plain,
        "features": [],
        "photos": real or "--data",
        "videos": [],
        "fit": real,
        "stereo": real,
        "sfm": real,
        "data": [f"{arguments.data}/kitti_raw"] if real else "--data",
        **{
            name: []
            for name in ("world", "classic", "weather", "training", "robustness", "lessons")
        },
    }
    if unknown := set(arguments.parts) - set(parts):
        parser.error(f"there is no part {min(unknown)}; choose from {', '.join(parts)}")

    folder, failed = Path(__file__).parent, []
    notebook = [
        "pytest",
        "-q",
        "--nbval-lax",
        "--nbval-current-env",
        f"{folder.parent}/tests/devices.ipynb",
    ]
    for name in arguments.parts or parts:
        print(f"\n## {name}\n", flush=True)
        script = ["-m", *notebook] if name == "devices" else [str(folder / f"{name}.py")]
        if isinstance(words := parts[name], str):
            print(f"Skipped: it needs {words}.")
        elif subprocess.call([sys.executable, *script, *words]):
            failed.append(name)
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
