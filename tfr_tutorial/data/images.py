"""Opening a picture file the way a person sees it: upright, in 8-bit tones."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from tfr_tutorial.errors import DamagedDataError, InputError

# Pillow can open more, but for some formats (EPS) it would run another program on the file.
FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF", "AVIF", "PPM", "ICO")


def open_image(path: Path) -> Image.Image:
    """The picture in `path`, fully decoded, as RGBA. An animation gives its first frame."""
    if not path.is_file():
        cause = "is a folder" if path.is_dir() else "does not exist"
        raise FileNotFoundError(f"{path} {cause}. Give the path of a picture file.")
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pillow warns of odd metadata and of large photos.
        try:
            image = Image.open(file, formats=FORMATS)
            image.load()  # verify() would pass a JPEG that is cut in half.
            return _in_eight_bits(ImageOps.exif_transpose(image)).convert("RGBA")
        except Image.UnidentifiedImageError:
            raise InputError(
                f"{path} is not a picture in a format we read. Save it as PNG or JPEG."
            ) from None
        except Image.DecompressionBombError:
            raise InputError(f"{path} has too many pixels to open. Save a smaller copy.") from None
        except (OSError, SyntaxError, ValueError, EOFError) as error:
            raise DamagedDataError(
                f"{path} is damaged or cut short ({error}). Copy or save it again."
            ) from None


def _in_eight_bits(image: Image.Image) -> Image.Image:
    """Scale deep greys down. Pillow's own conversion clips them, which turns them white."""
    if not image.mode.startswith(("I", "F")):
        return image
    tones = np.nan_to_num(np.asarray(image, np.float32)).clip(min=0)
    peak = float(tones.max())
    white = next((top for top in (1, 255, 65_535) if peak <= top), peak)
    return Image.fromarray(np.rint(tones * (255 / white)).astype(np.uint8))
