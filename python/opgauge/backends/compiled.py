"""The torch-compile back end: the reference, compiled whole for the one shape of its case."""

from collections.abc import Callable
from typing import Any

import torch

from opgauge.arguments import typed
from opgauge.errors import RefusalError, suggestion

OPTIONS = ("mode", "backend")


class Compiled:
    def __init__(self, function: Callable[..., Any], parameters: dict[str, str]) -> None:
        import torch._dynamo
        import torch._inductor.config

        for name in parameters.keys() - set(OPTIONS):
            raise RefusalError(f"has no parameter '{name}'{suggestion(name, OPTIONS)}")
        if parameters.get("backend") in ("eager", "aot_eager"):
            raise RefusalError(f"the {parameters['backend']} backend compiles nothing")
        torch._dynamo.reset()
        torch._dynamo.config.suppress_errors = False
        # A pool of compilers would be stopped and woken with every batch.
        torch._inductor.config.compile_threads = 1
        self.graphs_before = graphs_compiled()

        # Dynamo skips a frame that lies in torch's own files, so it gets one of ours.
        def whole(*arguments: Any, **keywords: Any) -> Any:
            return function(*arguments, **keywords)

        self.function = torch.compile(whole, fullgraph=True, dynamic=False, **typed(parameters))

    def finish(self, rehearse: Callable[[], object]) -> None:
        """Compiles it by one call. Any later compilation is an error."""
        try:
            rehearse()
        except torch._dynamo.exc.TorchDynamoException as error:
            cause = str(error).strip()[:2000]
            raise RefusalError(f"does not compile as one graph: {cause}") from None
        if graphs_compiled() == self.graphs_before:
            raise RefusalError(
                "torch.compile left the function as it was, so it would run eagerly; is "
                "TORCH_COMPILE_DISABLE or TORCHDYNAMO_DISABLE set?"
            )
        torch._dynamo.config.error_on_recompile = True


def graphs_compiled() -> int:
    return int(torch._dynamo.utils.counters["stats"]["unique_graphs"])
