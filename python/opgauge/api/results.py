"""What the commands return."""

import json
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from opgauge.api import program
from opgauge.api.tables import rows_of
from opgauge.api.words import Place, option_words

if TYPE_CHECKING:
    import pandas

FORMATS_BY_ENDING = {".txt": "text", ".md": "table", ".xml": "junit", ".h": "header"}


class Result:
    """`data` is the command's JSON. `ok` is False after a fault or a tripped gate, and None if the
    result was loaded."""

    def __init__(
        self,
        document: str,
        ok: bool | None,
        config: Place | None = None,
        query: list[str] | None = None,
    ) -> None:
        self.data: dict[str, Any] = json.loads(document)
        self.ok = ok
        self.config = config
        self._document = document
        self._query = query

    def __getitem__(self, field: str) -> Any:
        return self.data[field]

    def _report(self, **options: Any) -> str:
        words = option_words({"config": self.config, "no_template": True, **options})
        if self._query is not None:
            return program.run([*self._query, *words])[0]
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".json") as file:
            file.write(self._document)
            file.flush()
            return program.run(["report", file.name, *words])[0]

    def render(self, format: str = "text", template: Place | None = None) -> str:
        """In any format that the command has."""
        return self._report(format=format, template=template, no_charts=True)

    def save(self, path: Place, format: str | None = None) -> None:
        """By default in the format that the name's ending suggests."""
        ending = Path(path).suffix.lower()
        format = format or FORMATS_BY_ENDING.get(ending, ending[1:] or "json")
        self._report(format=format, output=path, no_charts=True)

    def to_pandas(self, table: str | None = None) -> "pandas.DataFrame":
        """The main rows; or those of any list in `data`, such as "findings"."""
        import pandas

        return pandas.DataFrame(rows_of(self.data, table))

    def __repr__(self) -> str:
        return self.render()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        from opgauge.api.notebook import bundle_for

        return bundle_for(self)


class Comparison(Result):
    def __init__(
        self,
        document: str,
        ok: bool | None,
        config: Place | None = None,
        repeat: Callable[..., "Comparison"] | None = None,
    ) -> None:
        super().__init__(document, ok, config)
        self.repeat = repeat

    @property
    def cases(self) -> list[dict[str, Any]]:
        return list(self.data["cases"])

    def again(self, **changes: Any) -> "Comparison":
        """Measures anew, with these arguments of `compare` changed."""
        if self.repeat is None:
            raise program.OpgaugeError("a loaded result cannot be run again")
        return self.repeat(**changes)
