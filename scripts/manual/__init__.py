"""The stages that turn the notebooks into the site; scripts/build_docs.py runs them in order."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NBS = ROOT / "nbs"
STAGE = ROOT / "_proc"
SITE = ROOT / "_docs"
SAMPLE_REPORT = "sample_report.html"  # In the site, but not one of its pages
