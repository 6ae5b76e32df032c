"""Which least-squares solver can you trust on this problem, and what does it cost?"""

import lazy_loader

# The public names are listed in __init__.pyi. They load on first use, so that start-up stays quick.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
