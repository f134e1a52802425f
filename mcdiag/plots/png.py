"""Small PNG files."""

import io

import numpy as np
from matplotlib.figure import Figure
from PIL import Image


def rendered(figure: Figure, dpi: float) -> Image.Image:
    figure.savefig(stream := io.BytesIO(), format="tiff", dpi=dpi)  # uncompressed, and so quick
    return Image.open(stream)


def small_png(image: Image.Image) -> bytes:
    """With a palette of 256 colours, which is a third of the size and looks the same."""
    image = image.convert("RGB")
    indexed = image.quantize(method=Image.Quantize.MAXCOVERAGE)
    # Give each entry the mean of its pixels, so that large areas keep their exact colour.
    entries, pixels = np.asarray(indexed).ravel(), np.asarray(image).reshape(-1, 3)
    sums = np.transpose([np.bincount(entries, channel) for channel in pixels.T])
    means = sums / np.bincount(entries).clip(1)[:, None]
    indexed.putpalette(means.round().astype(np.uint8).tobytes())
    indexed.save(stream := io.BytesIO(), "png")
    return stream.getvalue()
