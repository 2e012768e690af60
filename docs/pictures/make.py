"""Makes the README's pictures from the demo's own pages and maps."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent


def photograph(page: Path, heading: str, height: int, picture: str) -> None:
    """The first figure under `heading`, with its legend."""
    text, part = page.read_text(), page.with_name("part.html")
    start = text.index('<div class="legend">', text.index(f"<h2>{heading}</h2>"))
    style = "<style>body { margin: 10px auto; overflow: hidden } figcaption { display: none }</style>"
    part.write_text(text[: text.index("<h1>")] + style + text[start : text.index("</figure>", start)])
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    flags += ["--no-sandbox"] if os.geteuid() == 0 else []
    flags += [f"--user-data-dir={page.parent / 'profile'}", f"--window-size=1060,{height}"]
    subprocess.run(["chromium", *flags, f"--screenshot={HERE / picture}", part.as_uri()], check=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        demo = Path(folder)
        subprocess.run(["groundsense", "demo", "-o", demo], check=True)
        photograph(demo / "report.html", "Belief against truth", 290, "terrain.png")
        photograph(demo / "roadside/report.html", "Flow", 330, "vehicles.png")
        for name in ("costs.png", "route.png"):
            shutil.copy(demo / "robots" / name, HERE)


if __name__ == "__main__":
    main()
