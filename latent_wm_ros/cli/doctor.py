"""`latent-wm doctor`."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Annotated

from tyro.conf import Positional, arg

from .options import Json, Namespace
from .output import report


@dataclass(frozen=True)
class Doctor:
    """Check this machine and a running set-up, and say how to fix what is wrong. Nothing moves."""

    setup: Positional[Annotated[str, arg(metavar='SETUP')]] = ''
    """A YAML file, or a built-in name like `arm`. Leave it out to check the machine."""
    parameters: Positional[Annotated[tuple[str, ...], arg(metavar='NAME:=VALUE')]] = ()
    """Those that the set-up runs with."""
    namespace: Namespace = ''
    json: Json = False

    def run(self) -> int:
        from latent_wm_ros.ros.doctor import Level, examine
        from latent_wm_ros.ros.setups import Setup, read_assignments

        values = read_assignments(self.parameters)
        namespace = values.pop('namespace', self.namespace)
        setup = Setup.load(self.setup).override(values) if self.setup else None
        findings = examine(setup, namespace)
        width, lines = max(len(each.check) for each in findings), []
        for each in findings:
            lines.append(f'{each.level.value:8} {each.check:{width}}  {each.found}')
            if each.fix and each.level in (Level.WARN, Level.FAIL):
                lines.append(f'{"":8} {"":{width}}  Fix: {each.fix}')
        counts = Counter(each.level for each in findings)
        lines.append(', '.join(f'{counts[level]} {level.value}' for level in Level) + '.')
        fields = {'ok': not counts[Level.FAIL], 'checks': [asdict(each) for each in findings]}
        report('\n'.join(lines), fields, self.json)
        return 1 if counts[Level.FAIL] else 0
