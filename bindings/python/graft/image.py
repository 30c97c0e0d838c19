"""Image processing. An image is (H, W), (H, W, C) or (N, H, W, C), of any real type.

Coordinates are (row, column), and integers are pixel centres.
"""

from ._blobs import *
from ._cameras import *
from ._drawing import *
from ._filters import *
from ._gauging import *
from ._generated.image import *
from ._geometry import *
from ._regions import *
from ._segments import *
from ._shapes import *

__all__ = [name for name in dir() if not name.startswith("_")]
