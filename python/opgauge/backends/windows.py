"""The window of a convolution or a pooling."""

from dataclasses import dataclass

Axes = tuple[int, ...]


@dataclass(frozen=True)
class Windows:
    window: Axes
    stride: Axes
    dilation: Axes
    pad_left: Axes
    pad_right: Axes
    ceil_mode: bool
    count_include_pad: bool

    @staticmethod
    def of(attributes: dict[str, str]) -> "Windows":
        def axes(name: str) -> Axes:
            return tuple(map(int, attributes[name].split("x")))

        return Windows(
            axes("window"),
            axes("stride"),
            axes("dilation"),
            axes("pad_left"),
            axes("pad_right"),
            attributes.get("ceil_mode") == "1",
            attributes.get("count_include_pad") == "1",
        )
