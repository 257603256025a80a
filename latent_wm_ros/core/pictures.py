"""Picture files, read as a viewer shows them."""

import io
import warnings
from pathlib import Path

import numpy as np
import PIL.Image
from PIL import ImageCms, ImageOps, UnidentifiedImageError

from .atomic import atomic_file
from .errors import PictureError
from .types import Image

MOST_PIXELS = 80_000_000

_FORMATS = ('PNG', 'JPEG', 'WEBP', 'BMP', 'TIFF', 'GIF', 'PPM')
_SUFFIXES = {'.png': 'PNG', '.jpg': 'JPEG', '.jpeg': 'JPEG'}


def read_picture(path: str | Path) -> Image:
    """Upright 8-bit sRGB [H, W, 3], at the file's own size, with what is transparent white."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter('ignore', PIL.Image.DecompressionBombWarning)
            picture = PIL.Image.open(path, formats=_FORMATS)
        with picture:
            if picture.width * picture.height > MOST_PIXELS:
                raise PIL.Image.DecompressionBombError
            return np.array(_as_seen(picture))
    except PIL.Image.DecompressionBombError:
        fault = f'has more than {MOST_PIXELS // 10**6} megapixels. Shrink it'
    except (FileNotFoundError, NotADirectoryError):
        fault = 'does not exist. Check the path'
    except (IsADirectoryError, PermissionError) as error:
        fault = f'cannot be opened ({error.strerror}). Check the path'
    except UnidentifiedImageError:
        fault = 'is empty, or of an unknown kind. Save it as PNG or JPEG'
    except (OSError, SyntaxError, ValueError, ImageCms.PyCMSError) as error:
        fault = f'is cut short or damaged ({error}). Save it again'
    raise PictureError(f'The picture {path} {fault}.')


def write_picture(path: str | Path, image: Image) -> None:
    """Save a picture as PNG or JPEG, by its suffix, in place of any file there."""
    kind = _SUFFIXES.get(Path(path).suffix.lower())
    if kind is None:
        raise PictureError(f'A picture cannot be saved as {path}. End its name in .png or .jpg.')
    with atomic_file(Path(path)) as draft:
        PIL.Image.fromarray(image).save(draft, kind, quality=95, subsampling=0)


def _as_seen(stored: PIL.Image.Image) -> PIL.Image.Image:
    picture = ImageOps.exif_transpose(stored)
    if picture.mode.startswith('I'):  # Pillow's own conversion clips 16-bit grey to white.
        picture = PIL.Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    rgba = picture.convert('RGBA')
    # Phones and screenshots store wide-gamut numbers, which would read as other colours.
    if (profile := stored.info.get('icc_profile')) and picture.mode in ('RGB', 'RGBA'):
        srgb = ImageCms.createProfile('sRGB')
        ImageCms.profileToProfile(rgba, io.BytesIO(profile), srgb, inPlace=True)
    return PIL.Image.alpha_composite(PIL.Image.new('RGBA', rgba.size, 'white'), rgba).convert(
        'RGB'
    )
