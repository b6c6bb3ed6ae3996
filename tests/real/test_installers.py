"""Every way to install, on each Python in $INSTALL_PYTHONS."""

import os
import sys
from itertools import product

import pytest

from tests.real import installing
from tests.real.installing import Installed, install

pytestmark = pytest.mark.release

PYTHONS = os.environ.get("INSTALL_PYTHONS", sys.executable).split(os.pathsep)
SOURCES = (installing.from_wheel, installing.from_git)
INSTALLERS = (installing.with_pip, installing.with_uv_tool)
# The lowest versions have no wheels for later Pythons.
LOWEST = (installing.from_folder, installing.at_lowest_versions, PYTHONS[0])


@pytest.mark.parametrize(("source", "installer", "python"), [*product(SOURCES, INSTALLERS, PYTHONS), LOWEST])
def test_it_debates_with_its_themes_prompts_and_pipelines(source, installer, python, models_dir, tmp_path):
    installed = Installed(install(tmp_path, source, installer, python), models_dir, tmp_path)
    installed.check_the_app()
    installed.check_a_debate()
    assert installed.finishes("--pipeline", "research")["steps"]
