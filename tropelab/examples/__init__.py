"""Studies that run as they are. Their texts are model-written."""

from pathlib import Path

EXAMPLES = Path(__file__).parent
