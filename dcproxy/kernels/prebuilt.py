"""Keeps compiled kernels in the folder that DCPROXY_KERNELS names, so that an image can ship them.

numba would pass over a folder that it cannot write, and over code from another model of processor.
"""

import os
from contextlib import suppress

import numba
from numba.core.caching import UserProvidedCacheLocator
from numba.core.codegen import get_host_cpu_features

_X86_64_V3 = {"+avx", "+avx2", "+bmi", "+bmi2", "+f16c", "+fma", "+lzcnt", "+movbe", "+xsave"}


class ReadOnlyLocator(UserProvidedCacheLocator):
    def ensure_cache_path(self) -> None:
        with suppress(OSError):
            super().ensure_cache_path()  # type: ignore[no-untyped-call]


def keep_kernels_in(folder: str) -> None:
    """Call it before the first kernel compiles. A NUMBA_CACHE_DIR that is set still wins."""
    features = set(get_host_cpu_features().split(","))  # type: ignore[no-untyped-call]
    os.environ.setdefault("NUMBA_CACHE_DIR", folder)
    os.environ |= {
        "NUMBA_CACHE_LOCATOR_CLASSES": f"{__name__}.{ReadOnlyLocator.__name__}",
        "NUMBA_CPU_NAME": "x86-64-v3" if features >= _X86_64_V3 else "generic",
        "NUMBA_CPU_FEATURES": "",
    }
    numba.config.reload_config()  # type: ignore[no-untyped-call]
