"""Datasets from other formats.

Each importer looks a recording over and gives a `Source`. Only when every source is known to fit
are the pictures read. Bags go through `data.streams`, and the other formats through `rows`.
"""

from .importing import Imported, import_dataset
from .source import Options

__all__ = ['Imported', 'Options', 'import_dataset']
