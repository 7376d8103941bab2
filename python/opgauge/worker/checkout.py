"""Makes an implementation from an earlier commit import that commit's neighbours.

PYTHONPATH, an editable install and the working directory all lead to the working tree.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType

from opgauge.errors import OWN_FOLDER


class CheckoutFinder:
    def __init__(self, work_tree: str, checkout: str) -> None:
        self.work_tree, self.checkout = Path(work_tree), Path(checkout)
        self.borrowed: list[str] = []  # Files of the working tree that the commit lacks.
        sys.meta_path.insert(0, self)

    def counterpart(self, place: str) -> Path | None:
        """Of a place in the working tree. An environment that is kept there is no part of it."""
        path = Path(place).resolve()
        others = (self.checkout, OWN_FOLDER, sys.prefix, sys.base_prefix)
        if not path.is_relative_to(self.work_tree) or any(
            path.is_relative_to(one) and not self.work_tree.is_relative_to(one) for one in others
        ):
            return None
        return self.checkout / path.relative_to(self.work_tree)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        others = (one for one in sys.meta_path if one is not self and hasattr(one, "find_spec"))
        usual = next(filter(None, (one.find_spec(name, path, target) for one in others)), None)
        if usual is not None and usual.origin is not None:
            old = self.counterpart(usual.origin) if usual.has_location else None
            if old is None:
                return usual
            if old.exists():
                return spec_from_file_location(name, old)
        # It has been moved or deleted since, or is a package with no __init__.py.
        places = [str(self.counterpart(one) or one) for one in path or sys.path]
        spec = PathFinder.find_spec(name, places)
        if spec is not None and spec.origin is None:
            # As a plain list, or Python would work it out again from sys.path.
            spec.submodule_search_locations = list(spec.submodule_search_locations or ())
        if spec is None and usual is not None and usual.origin is not None:
            self.borrowed.append(usual.origin)
        return spec or usual

    def note(self) -> str:
        if not self.borrowed:
            return ""
        return f"imports {', '.join(self.borrowed)} from the working tree, as the commit lacks it"
