"""Fail unless every notebook is valid and ppm_nb/ is exactly what the notebooks export."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[1]


def modules(root: Path) -> dict[Path, bytes]:
    return {path.relative_to(root): path.read_bytes() for path in (root / "ppm_nb").rglob("*.py")}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        fresh = Path(folder)
        shutil.copytree(ROOT / "nbs", fresh / "nbs", ignore=shutil.ignore_patterns(".*", "assets"))
        shutil.copy(ROOT / "pyproject.toml", fresh)
        for notebook in fresh.rglob("*.ipynb"):
            nbformat.validate(nbformat.read(notebook, nbformat.NO_CONVERT))
        (fresh / "ppm_nb").mkdir()
        # nbdev reads the version from this file.
        shutil.copy(ROOT / "ppm_nb" / "__init__.py", fresh / "ppm_nb")
        subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=fresh, check=True)
        expected, found = modules(fresh), modules(ROOT)
    if stale := sorted(
        str(path) for path in expected | found if expected.get(path) != found.get(path)
    ):
        sys.exit(
            f"These differ from the notebooks: {', '.join(stale)}. "
            "Run `make export`, and delete any left-over module."
        )
    print(f"{len(found)} modules match their notebooks.")


if __name__ == "__main__":
    main()
