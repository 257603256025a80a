"""`latent-wm cache`."""

from dataclasses import dataclass

from .options import Json
from .output import report


@dataclass(frozen=True)
class Cache:
    """Show the features that training has cached, or delete them."""

    clear: bool = False
    """Delete all but those being written. Training computes them again when it needs them."""
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.runtime import feature_cache

        if self.clear:
            feature_cache.trim(0)
        sizes = {path.name: size for path, size in feature_cache.entries().items()}
        folder, total = feature_cache.folder(), sum(sizes.values())
        heading = f'{folder} holds {total / 1e9:.1f} of {feature_cache.LIMIT_BYTES / 1e9:.0f} GB.'
        lines = [f'{size / 1e6:9,.0f} MB  {name}' for name, size in sizes.items()]
        fields = {'folder': folder, 'bytes': total, 'files': sizes}
        report('\n'.join([heading, *lines]), fields, self.json)
        return 0
