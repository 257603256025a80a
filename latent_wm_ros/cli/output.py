"""What a command prints at its end."""

import json
from collections.abc import Mapping
from typing import Any


def report(text: str, fields: Mapping[str, Any], as_json: bool) -> None:
    """Print the text for people, or the fields for programs. Paths become strings."""
    print(json.dumps(fields, default=str) if as_json else text)
