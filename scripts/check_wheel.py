"""Install the package with no extras, outside the checkout, and use it.

With no argument, a freshly built wheel is installed. An argument is any other requirement, such as
a git URL.
"""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).parents[1]
NEEDS_AN_EXTRA = """
import importlib.util, ppm_nb as ppm
assert not any(map(importlib.util.find_spec, ["nbdev", "fastcore", "pm4py", "distributed"]))
for name in dir(ppm):
    getattr(ppm, name)
try:
    log = ppm.mark_finished(ppm.simulate_log(200), ["Close"])
    ppm.compare_losses(log, cluster="tcp://127.0.0.1:8786")
except ppm.PPMError as error:
    print(error)
"""


def main(requirement: str | None = None) -> None:
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: str | Path) -> str:
            return subprocess.run(
                command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True
            ).stdout

        if requirement is None:
            run(sys.executable, "-m", "build", "--outdir", folder, ROOT)
            requirement = str(next(Path(folder).glob("*.whl")))
        venv.create(Path(folder) / "env", with_pip=True)
        programs = Path(folder) / "env" / "bin"
        run(
            programs / "pip",
            "install",
            "--quiet",
            "--no-compile",
            "-c",
            ROOT / "constraints.txt",
            requirement,
        )
        for expected, *command in (
            ("remaining_days", programs / "ppm-nb", "forecast", "demo"),
            ("Resolve", programs / "ppm-nb", "durations", "demo"),
            ("ppm_nb[cluster]", programs / "python", "-c", NEEDS_AN_EXTRA),
        ):
            if str(expected) not in (output := run(*command)):
                sys.exit(f"{command[:3]} did not print {expected!r}:\n{output}")
    print("The installed package works.")


if __name__ == "__main__":
    main(*sys.argv[1:])
