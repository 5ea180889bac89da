"""How kernels are compiled, and who may call them."""

import ast
from pathlib import Path

import numba
import numpy as np
import pytest

import streamtd
from streamtd.core.compiled import compiled

PACKAGE = Path(streamtd.__file__).parent
MODULES = {
    path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")
}


@pytest.mark.skipif(numba.config.DISABLE_JIT, reason="nothing is compiled")
def test_numba_still_leaves_out_reference_counting():
    """The option is not public. If it stopped working, kernels could allocate, and would only get slower."""
    with pytest.raises(Exception, match="NRT"):
        compiled(lambda size: np.empty(size)[0])(1)


def decorators(function):
    return {ast.unparse(decorator) for decorator in function.decorator_list}


def functions(tree):
    return [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]


def names_in(tree):
    return {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}


KERNELS = [
    (module, function.name)
    for module, tree in sorted(MODULES.items())
    for function in functions(tree)
    if "compiled" in decorators(function)
]


@pytest.mark.parametrize(("module", "kernel"), KERNELS)
def test_a_kernel_is_private_and_behind_a_documented_function(module, kernel):
    assert kernel.startswith("_")
    callers = [function for function in functions(MODULES[module]) if kernel in names_in(function)]
    plain = [function for function in callers if not decorators(function) & {"compiled", "inner"}]
    assert plain, "only kernels call it, so mark it @inner"
    assert [function.name for function in plain if not ast.get_docstring(function)] == []


def test_no_module_imports_a_kernel():
    kernels = {(f"streamtd.{module.removesuffix('.py').replace('/', '.')}", name) for module, name in KERNELS}
    imports = (
        node for tree in MODULES.values() for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)
    )
    assert kernels
    assert not kernels & {(node.module, alias.name) for node in imports for alias in node.names}
