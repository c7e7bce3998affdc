"""pyproject.toml asks for the libraries that the package imports, and for no others."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.conftest import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]


def plain(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imported_libraries():
    modules = set()
    for path in (ROOT / "beam_xel").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                modules.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                modules.add(node.module)
    tops = {module.partition(".")[0] for module in modules} - {"beam_xel", *sys.stdlib_module_names}
    owners = packages_distributions()
    return {plain(owners.get(top, [top])[0]) for top in tops}


def test_each_dependency_is_imported_and_each_import_is_declared():
    required, imported = set(map(plain, PROJECT["dependencies"])), imported_libraries()
    extras = PROJECT["optional-dependencies"]
    optional = {plain(wanted) for extra in extras.keys() - {"dev"} for wanted in extras[extra]}
    assert required - imported == set()
    assert imported - required - optional == set()
