"""Registering our worlds with Gymnasium, without making the app wait for Gymnasium's import.

`gymnasium.make("envs:tdlab/Cliff-v0")` imports `envs` and expects that to register the id. But
`envs` may have been imported before Gymnasium was, and a module runs only once. In that case the
registering waits for Gymnasium to arrive.
"""

import sys
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from envs.catalog import BUILT_IN
from envs.inputs import USUAL_EPISODE_STEPS

ANY_WORLD = "tdlab/World-v0"  # Made with world=FILE.


def env_id(world: str) -> str:
    return f"tdlab/{world.title().replace('-', '')}-v0"


def _register(gymnasium: Any) -> None:
    named: dict[str, dict[str, str]] = {env_id(name): {"world": name} for name in BUILT_IN}
    named[ANY_WORLD] = {}
    for each, arguments in named.items():
        if each not in gymnasium.registry:
            gymnasium.register(
                each,
                "envs.to_gym:WorldEnv",
                max_episode_steps=USUAL_EPISODE_STEPS,
                kwargs=arguments,
            )


class _WhenGymnasiumArrives:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "gymnasium" else None
        if spec and spec.loader:
            run = spec.loader.exec_module

            def run_and_register(module: ModuleType) -> None:
                run(module)
                _register(module)

            spec.loader.exec_module = run_and_register  # type: ignore[method-assign]
        return spec


def register_worlds() -> None:
    if "gymnasium" in sys.modules:
        _register(sys.modules["gymnasium"])
    else:
        sys.meta_path.insert(0, _WhenGymnasiumArrives())
