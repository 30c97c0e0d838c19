"""Filters, morphology, labels and geometry for lines, images and volumes, under the names of `scipy.ndimage`.

Arguments, defaults and results are SciPy's. Integer results are rounded once and saturated. `axes=` names the axes to
work along, and leaves the others as a batch.
"""

from ._nd_binary import *
from ._nd_filters import *
from ._nd_geometry import *
from ._nd_objects import *

__all__ = [name for name in dir() if not name.startswith("_")]
