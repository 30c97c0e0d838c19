"""Image processing. An image is (H, W), (H, W, C) or (N, H, W, C), of uint8, uint16, int16 or float32.

Coordinates are (row, column), and integers are pixel centres.
"""

from ._blobs import *
from ._colour import *
from ._filters import *
from ._geometry import *
from ._matching import *
