"""Write report.png, the first screen of a report on the bundled data. It needs Chromium."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import metatest as mt

HERE = Path(__file__).resolve().parent
DATA = HERE.parent.parent / "data"


def main():
    result = mt.explain(DATA / "synthetic_ppi.edges.tsv", DATA / "synthetic_ppi.complexes.tsv", rng=1)
    with tempfile.TemporaryDirectory() as folder:
        flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
        flags += ["disable-component-update", "disable-sync", f"user-data-dir={Path(folder, 'profile')}"]
        flags += ["hide-scrollbars", "window-size=1120,840", f"screenshot={HERE / 'report.png'}"]
        if os.geteuid() == 0:
            flags.append("no-sandbox")
        browser = shutil.which("chromium") or "google-chrome"
        page = result.save(Path(folder, "report"))
        subprocess.run([browser, *(f"--{flag}" for flag in flags), page.as_uri()], check=True, capture_output=True)


if __name__ == "__main__":
    main()
