"""A judgement as one HTML file that needs nothing else."""

import io
from base64 import b64encode
from pathlib import Path

import jinja2
import PIL.Image

from latent_wm_ros.core import Image
from latent_wm_ros.core.atomic import write_atomically
from latent_wm_ros.runtime.signed_files import refuse_foreign

from .judgement import Judgement
from .plots import svg_of

SIGNATURE = 'made by latent-wm check'

_LARGEST = (480, 480)


def write_page(path: Path, judgement: Judgement, model: str, data: str) -> None:
    """Save it, in place of nothing but an earlier page."""
    refuse_foreign(path, SIGNATURE)
    pages = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    pages.filters['plot'] = lambda plot: _address('svg+xml', svg_of(plot))
    pages.filters['picture'] = lambda image: _address('jpeg', _jpeg(image))
    template = pages.from_string(Path(__file__).with_suffix('.html').read_text('utf-8'))
    html = template.render(judgement=judgement, model=model, data=data, signature=SIGNATURE)
    write_atomically(path, html.encode(errors='replace'))


def _jpeg(image: Image) -> bytes:
    picture = PIL.Image.fromarray(image)
    picture.thumbnail(_LARGEST)
    picture.save(file := io.BytesIO(), 'JPEG', quality=90, subsampling=0)
    return file.getvalue()


def _address(kind: str, content: bytes) -> str:
    return f'data:image/{kind};base64,{b64encode(content).decode()}'
