"""Latent world models that drive robot arms to a goal picture."""

from pkgutil import extend_path

# The generated messages live in a second folder of the same name.
__path__ = extend_path(__path__, __name__)
