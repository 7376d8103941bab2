"""Results in Jupyter: the report's page, and controls to run a comparison again."""

import functools
import html
import json
from importlib.util import find_spec
from typing import Any

from opgauge.api import program
from opgauge.api.results import Comparison, Result
from opgauge.api.words import listed, option_words


def page_of(result: Result) -> str:
    """In a frame, so that its scripts and styles and the notebook's never meet."""
    return (
        f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(result.render("html"))}" '
        'title="opgauge" style="width: 100%; height: 640px; border: 0; resize: vertical"></iframe>'
    )


@functools.cache
def built_in_types() -> dict[str, list[str]]:
    catalog = json.loads(program.run(["list", "--format=json"])[0])
    return {one["name"]: one["dtypes"] for one in catalog["operators"]}


class Controls:
    """`result` is the latest that was measured."""

    def __init__(self, result: Comparison) -> None:
        import ipywidgets as widgets

        self.result = self.first = result
        self.given = getattr(result.repeat, "keywords", {})
        self.case = result.cases[0]
        # Callables, files and tensors are for the one operator.
        impl = self.given.get("impl")
        wanted = list(impl.values()) if isinstance(impl, dict) else listed(impl)
        is_free = not (self.given.get("reference") or self.given.get("inputs")) and all(
            isinstance(one, str) and one.isidentifier() for one in wanted
        )
        names = [one["op"] for one in result.cases] + (list(built_in_types()) if is_free else [])
        narrow = {"layout": widgets.Layout(width="220px")}
        self.op = widgets.Dropdown(
            options=list(dict.fromkeys(names)), description="Operator", **narrow
        )
        self.shape = widgets.Combobox(description="Shape", placeholder="as before")
        self.dtype = widgets.Dropdown(description="Type", **narrow)
        self.button = widgets.Button(description="Run again", button_style="primary")
        self.status = widgets.Label()
        self.page = widgets.HTML(page_of(result))
        self.choose_operator()
        self.op.observe(self.choose_operator, "value")
        self.button.on_click(self.run)
        row = widgets.HBox([self.op, self.shape, self.dtype, self.button])
        self.view = widgets.VBox([row, self.status, self.page])

    def choose_operator(self, _: object = None) -> None:
        cases = [one for one in self.first.cases if one["op"] == self.op.value]
        self.shape.options = list(dict.fromkeys(one["shape"] for one in cases))
        self.shape.value = cases[0]["shape"] if cases and not self.given.get("inputs") else ""
        self.shape.placeholder = "as before" if cases else "three typical ones"
        usual = built_in_types().get(self.op.value, ["float32", "float16", "bfloat16"])
        self.dtype.options = list(dict.fromkeys([one["dtype"] for one in cases] + usual))
        self.dtype.index = 0

    def run(self, _: object = None) -> None:
        def show(share: float, activity: str) -> None:
            self.status.value = f"{share:.0%} {activity}"

        changes = {"op": self.op.value, "dtype": self.dtype.value or None, "suite": None}
        if self.shape.value or self.op.value != self.case["op"]:
            changes["shape"] = self.shape.value or None
        self.button.disabled = True
        try:
            self.result = self.first.again(**changes, no_cache=True, progress=show)
            self.page.value, self.status.value = page_of(self.result), ""
        except program.OpgaugeError as error:
            self.status.value = str(error)
        finally:
            self.button.disabled = False


def bundle_for(result: Result) -> dict[str, Any]:
    """A viewer takes the richest form that it can show."""
    words = ["config", "--format=json", *option_words({"config": result.config})]
    settings = json.loads(program.run(words)[0])["jupyter"]
    bundle: dict[str, Any] = {"text/plain": repr(result)}
    if not settings["enabled"]:
        return bundle
    text = html.escape(bundle["text/plain"])
    bundle["text/html"] = (
        f"{page_of(result)}<details><summary>As text</summary><pre>{text}</pre></details>"
    )
    has_widgets = settings["widgets"] and find_spec("ipywidgets")
    if has_widgets and isinstance(result, Comparison) and result.repeat and result.cases:
        return dict(Controls(result).view._repr_mimebundle_() | bundle)
    return bundle
