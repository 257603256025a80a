"""The options that several commands share."""

from typing import Annotated, Any, Literal

from tyro.conf import arg
from tyro.constructors import PrimitiveConstructorSpec


def _whole_number(lowest: int, highest: int) -> Any:
    def parse(words: list[str]) -> int:
        if not words[0].isdecimal() or not lowest <= int(words[0]) <= highest:
            raise ValueError(f'{words[0]} is not a whole number from {lowest} to {highest}.')
        return int(words[0])

    return PrimitiveConstructorSpec(
        nargs=1,
        metavar='N',
        instance_from_str=parse,
        is_instance=lambda value: isinstance(value, int | None),
        str_from_instance=lambda value: [str(value)],
    )


Count = Annotated[int, _whole_number(1, 1_000_000)]
CountOrDefault = Annotated[int | None, _whole_number(1, 1_000_000)]
Seed = Annotated[int, _whole_number(0, 2**32 - 1)]
ModelName = Annotated[
    str, arg(metavar='MODEL', help='A folder, a Hugging Face repository or a built-in name.')
]
Device = Annotated[
    str, arg(metavar='DEVICE', help='cpu, cuda, cuda:N, or auto for CUDA where there is one.')
]
Engine = Literal['mujoco', 'mujoco-light', 'gazebo']
Sim = Annotated[Engine, arg(help='The simulator. mujoco-light draws LIBERO with coarser meshes.')]
Variation = Annotated[
    bool, arg(help='Give each episode its own brightness, tint, light, camera shift and noise.')
]
Namespace = Annotated[str, arg(help="The nodes' namespace.")]
Cameras = Annotated[
    str,
    arg(metavar='TOPICS', help="With no robot node: the cameras' topics, with commas between."),
]
Wait = Annotated[float, arg(help='The seconds to wait for the nodes to come up.')]
Json = Annotated[bool, arg(help='Print one JSON object in place of the text.')]
