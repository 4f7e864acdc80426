import re
from pathlib import Path

import pytest

from mdecourse import methods

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("datasets/*.md")]
EXAMPLES = [
    pytest.param(code, id=page.stem)
    for page in PAGES
    for code in re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_examples_run(code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(methods.registry, "METHODS", dict(methods.METHODS))
    exec(code.replace("200", "2"), namespace := {})
    if "world.render" in code:
        assert namespace["on_car"].any() and namespace["sparse"].any()
    elif "write_cloud" in code:
        assert (tmp_path / "cloud.ply").stat().st_size > 15 * 64 * 48
    elif "weather.apply" in code:
        assert (namespace["weathered"] - namespace["batch"].image).abs().mean() > 0.1
    else:
        assert namespace["model"].finished


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", page.read_text(encoding="utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), link
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [
                re.sub(r"[^\w -]", "", t).lower().replace(" ", "-") for t in titles
            ], link
