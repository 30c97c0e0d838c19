"""Graft: arrays, formulas and image processing on an NVIDIA GPU, or on the CPU where there is none.

>>> import graft
>>> graft.eval("sqrt(x*x + y*y)", x=[3.0, 5.0], y=[4.0, 12.0]).numpy()
array([ 5., 13.])
"""

from . import _namespace as _namespace
from . import _picture as _picture
from . import _raw
from . import _subscripts as _subscripts
from . import fft as fft
from . import image as image
from . import linalg as linalg
from . import ndimage as ndimage
from . import random as random
from . import signal as signal
from ._arrays import *
from ._compile import *
from ._contexts import *
from ._creation import *
from ._dlpack import *
from ._elementwise import *
from ._errors import *
from ._fits import *
from ._formulas import *
from ._generated.graft import *
from ._histograms import *
from ._host import *
from ._namespace import *
from ._pipelines import *
from ._products import *
from ._rearrange import *
from ._reductions import *
from ._reshaping import *
from ._scans import *
from ._searching import *
from ._series import *
from ._sorts import *
from ._user_kernels import *
from ._view import copy as copy

__version__ = _raw.__version__


def library_version() -> tuple[int, int, int]:
    """The version of the loaded library, which may be later than this package's."""
    return _raw.version()


__all__ = [name for name in dir() if not name.startswith("_")]
