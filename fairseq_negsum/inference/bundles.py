"""The model folders that ship in the package."""

from pathlib import Path

BUNDLED = Path(__file__).with_name("bundled")
BUNDLED_FOR_MEETINGS = Path(__file__).with_name("minutes") / "bundled"
