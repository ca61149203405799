"""The list of its own files that Segment leaves in a result folder."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

MANIFEST = ".segment-files.json"


def read_manifest(folder: Path) -> dict[str, Any]:
    """Empty where there is none, or it is damaged."""
    with suppress(OSError, ValueError):
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    return {}
