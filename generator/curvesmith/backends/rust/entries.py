"""Prints functions that give a crate's exports fixed names and a fixed calling convention, for the prover."""

from curvesmith.backends.rust.declarations import Declarations
from curvesmith.backends.rust.text import listed
from curvesmith.language.tree import Function, Role
from curvesmith.language.types import SCRATCH, Slice


def entry(declarations: Declarations, export: Function) -> list[str]:
    """A slice becomes its address and its length."""
    parameters, arguments = list[str](), list[str]()
    for each, (name, kind) in zip((*export.results, *export.parameters), declarations.parameters(export), strict=True):
        if isinstance(each.type, Slice) or each.type is SCRATCH:
            is_changed, element = each.role is not Role.INPUT, kind[kind.index("[") + 1 : -1]
            parameters += [f"{name}: *{'mut' if is_changed else 'const'} {element}", f"{name}_len: usize"]
            arguments.append(f"from_raw_parts{'_mut' * is_changed}({name}, {name}_len)")
        else:
            parameters, arguments = [*parameters, f"{name}: {kind}"], [*arguments, name]
    symbol = declarations.placement.module.symbol(export)
    heading = listed(f'unsafe extern "C" fn {symbol}(', parameters, f"){declarations.returned(export)} {{")
    return ["#[no_mangle]", "#[rustfmt::skip]", *heading, f"    {export.name}({', '.join(arguments)})", "}"]
