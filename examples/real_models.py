"""Real networks with their weights, for docs/tutorial.md.

python examples/real_models.py resnet18|gpt2 runs one a few times, for a profiler. The functions
are for opgauge compare: each model as it is, and with the winners of NAME.json in its place.
"""

import functools
import sys

import torch

import opgauge

TOKENS = 64


@functools.cache
def load(name: str) -> torch.nn.Module:
    if name == "resnet18":
        import timm

        model = timm.create_model("resnet18.a1_in1k", pretrained=True)
    else:
        import transformers

        transformers.logging.disable_progress_bar()
        model = transformers.AutoModelForCausalLM.from_pretrained("openai-community/gpt2")
    for weight in model.parameters():
        weight.data = weight.data.clone()  # In a mapped file they are not aligned.
    return model.eval()


@functools.cache
def winners(name: str) -> torch.overrides.TorchFunctionMode:
    return opgauge.apply(f"{name}.json")


def resnet18(image: torch.Tensor) -> torch.Tensor:
    return load("resnet18")(image)


def gpt2(tokens: torch.Tensor) -> torch.Tensor:
    return load("gpt2")(tokens, use_cache=False).logits


def resnet18_after(image: torch.Tensor) -> torch.Tensor:
    with winners("resnet18"):
        return resnet18(image)


def gpt2_after(tokens: torch.Tensor) -> torch.Tensor:
    with winners("gpt2"):
        return gpt2(tokens)


if __name__ == "__main__":
    run, sample = {
        "resnet18": (resnet18, torch.randn(1, 3, 224, 224)),
        "gpt2": (gpt2, torch.randint(50257, (1, TOKENS))),
    }[sys.argv[1]]
    with torch.no_grad():
        run(sample)
        opgauge.profile_from_here()  # Loading and the first call are not inference.
        for _ in range(10):
            run(sample)
