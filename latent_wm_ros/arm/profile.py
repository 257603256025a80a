"""What a URDF leaves unsaid about an arm: its hand, its home, its limits and its drivers."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from latent_wm_ros.core import SetupError
from latent_wm_ros.core.settings import changed, locate, read_yaml

BUILT_IN = Path(__file__).parent / 'profiles'

_FARTHEST = 20.0  # Metres. A workspace beyond this was given in other units, and bounds nothing.


@dataclass(frozen=True)
class Profile:
    """A YAML file of these. Lengths are metres in the frame of the URDF's root link.

    Attributes:
        name: What datasets and models call the arm. By default, the file's name.
        urdf: Its path, from the profile's folder.
        tip: The link that carries the point between the fingertips.
        tip_xyz: That point, in the link's frame.
        tip_rpy: The turn that puts x along the fingers, and y along their closing.
        finger: The driven finger's joint.
        opening_per_finger: The opening for each unit of that joint. Negative if it closes upward.
        home: An angle for each joint from the base to the tip.
        workspace_low: The lowest x, y and z of the tip.
        workspace_high: The highest.
        table: The height that no moving link may go below.
        joint_speed: The share of each joint's URDF speed that commands may use.
        tip_speed: In metres a second.
        tracking_error: How far, in radians, a joint may stand from its target.
        driver: The one to use by default.
        drivers: Each driver's options for this arm.
    """

    name: str = ''
    urdf: str = ''
    tip: str = ''
    tip_xyz: tuple[float, ...] = (0.0, 0.0, 0.0)
    tip_rpy: tuple[float, ...] = (0.0, 0.0, 0.0)
    finger: str = ''
    opening_per_finger: float = 2.0
    home: tuple[float, ...] = ()
    workspace_low: tuple[float, ...] = ()
    workspace_high: tuple[float, ...] = ()
    table: float = 0.0
    joint_speed: float = 0.5
    tip_speed: float = 0.3
    tracking_error: float = 0.05
    driver: str = 'ros2_control'
    drivers: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def load(cls, name: str | Path) -> 'Profile':
        """Read a file, or a built-in profile by its name. `extends` names one to start from."""
        path = locate('arm profile', name, BUILT_IN)
        values = read_yaml(path)
        base = cls(name=path.stem)
        if 'extends' in values:
            parent = str(values.pop('extends') or '')
            if not (BUILT_IN / f'{parent}.yaml').is_file():
                known = ', '.join(sorted(file.stem for file in BUILT_IN.glob('*.yaml')))
                raise SetupError(f'{path} extends {parent!r}. Choose one of: {known}.')
            base = cls.load(parent)
        if values.get('urdf'):
            values['urdf'] = path.parent / Path(str(values['urdf'])).expanduser()
        if isinstance(values.get('drivers'), dict):
            values['drivers'] = _merged(base.drivers, values['drivers'])
        try:
            return changed(base, values)._checked()
        except SetupError as error:
            raise SetupError(f'In {path}: {error}') from None

    def _checked(self) -> 'Profile':
        points = ('tip_xyz', 'tip_rpy', 'workspace_low', 'workspace_high')
        corners = zip(self.workspace_low, self.workspace_high, strict=False)
        box = (*self.workspace_low, *self.workspace_high)
        faults = {
            **{f'Give its {key}.': not getattr(self, key) for key in ('urdf', 'tip', 'finger')},
            **{f'Give three numbers for {key}.': len(getattr(self, key)) != 3 for key in points},
            'Put workspace_low below workspace_high.': any(low >= high for low, high in corners),
            'Give the workspace in metres.': any(abs(x) > _FARTHEST for x in box),
            "Put the table below workspace_high. Heights are from the arm's base.": any(
                self.table >= top for top in self.workspace_high[2:]
            ),
            'Give a joint_speed above 0, and 1 at most.': not 0 < self.joint_speed <= 1,
            'Give a tip_speed above 0.': self.tip_speed <= 0,
            'Give a tracking_error above 0.': self.tracking_error <= 0,
            'Give an opening_per_finger other than 0.': self.opening_per_finger == 0,
            'Under drivers, give each driver its options as names with values.': not all(
                isinstance(options, dict) for options in self.drivers.values()
            ),
        }
        for fix, found in faults.items():
            if found:
                raise SetupError(fix)
        return self


def _merged(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """A driver's options are changed one by one, not replaced whole."""
    return base | {
        name: base.get(name, {}) | options if isinstance(options, dict) else options
        for name, options in own.items()
    }
