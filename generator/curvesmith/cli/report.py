"""What `inspect` prints."""

from collections.abc import Sequence
from dataclasses import asdict
from math import log2
from typing import Any

from curvesmith import notation
from curvesmith.cli.security_report import security_json
from curvesmith.components.component import Library
from curvesmith.components.mul import Multiplication
from curvesmith.components.pairing import Pairing
from curvesmith.components.vartime import VariableTime
from curvesmith.derive.binary.field import BinaryField
from curvesmith.derive.constructions import Construction
from curvesmith.derive.field import Fq
from curvesmith.derive.security.finding import Finding
from curvesmith.derive.splitting import Splitting
from curvesmith.emit.facts import Facts, curve_facts, plan_facts
from curvesmith.emit.resolved_spec import generator_texts, morphism_text
from curvesmith.models.counts import counts_text, operation_counts
from curvesmith.plan import CurvePlan, Plan

_RUNNERS_UP = 3


def inspection_facts(plan: CurvePlan) -> Facts:
    curve, splitting = plan.curve, plan.curve.splitting
    bound = splitting.lattice.babai_bound
    facts = [("Name", plan.name), *curve_facts(curve)]
    for label, own in (("Generator", plan), ("G2: Generator", plan.g2)):
        if own:
            facts.append((label, "\n".join(f"{key} = {text}" for key, text in generator_texts(own.curve).items())))
    if splitting.maps:
        facts += [
            ("Eigenvalues", "\n".join(f"{name}: {each.eigenvalue:#x}" for name, each in splitting.maps.items())),
            ("Lattice", "\n".join(" ".join(map(hex, row)) for row in splitting.lattice.basis)),
            ("Babai bound", f"{bound:#x}, {bound.bit_length()} bits"),
            ("Bases", _bases_table(splitting)),
        ]
    facts += plan_facts(plan)
    if bounds := _subscalar_bounds(plan):
        facts.append(
            ("Sub-scalars", ", ".join(f"|s{j}| {notation.upper_bound(each)}" for j, each in enumerate(bounds)))
        )
    counts = {name: operation_counts(each, plan.constants) for name, each in plan.group.formulas.items()}
    hot = [name for name in counts if name.startswith(("point_double", "point_add"))]
    facts.append(("Operations", "\n".join(f"{name}: {counts_text(counts[name])}" for name in hot)))
    lines = [f"{key}: {text} ({work:+.0%} work)" for key, others in _runners_up(plan).items() for text, work in others]
    return [*facts, ("Runners-up", "\n".join(lines))] if lines else facts


def _subscalar_bounds(plan: CurvePlan) -> Sequence[int]:
    """Of mul. The ladder has no sub-scalars."""
    method = plan[Multiplication].chosen.windowed
    return method.decomposition.bounds if method else ()


def _runners_up(plan: CurvePlan) -> dict[str, list[tuple[str, float]]]:
    """For each key of the spec: the next best choices, with their work relative to the chosen one's."""
    rankings = {
        "coordinates": [(model.name, cost) for model, cost in plan.models],
        "method": [(str(each), each.cost) for each in plan[Multiplication].candidates],
        "vartime_method": [(str(digits), cost) for digits, cost in plan[VariableTime].ranked],
    }
    return {
        key: [(text, cost / least - 1) for text, cost in others[:_RUNNERS_UP]]
        for key, ((_, least), *others) in rankings.items()
    }


def _bases_table(splitting: Splitting) -> str:
    def power(bound: int) -> str:
        return f"2^{log2(bound):.2f}" if bound >> 10 else str(bound)

    rows = [["construction", "as built", "tightened", "theorem", "source", ""]]
    for each in splitting.constructions:
        cited = ["-", "-"]
        if theorem := each.theorem:
            cited = [power(theorem.bound) + ("" if theorem.covers_rounding else "*"), theorem.source]
        sublattice = f"sublattice of index {notation.integer(each.index)}" if each.index > 1 else ""
        bounds = [power(basis.babai_bound) for basis in (each.built, each.tightened)]
        rows.append([each.name, *bounds, *cited, "kept" if each is splitting.kept else sublattice])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    if any(each.theorem and not each.theorem.covers_rounding for each in splitting.constructions):
        lines.append("* bounds the best split of each scalar, which rounding on this basis can miss")
    return "\n".join(lines)


def _features(plan: Plan) -> list[str]:
    """The protocols, which build on other components, come last."""
    return [name for _, name in sorted((bool(each.needs), each.feature) for each in plan.components if each.feature)]


def _construction_json(construction: Construction, is_kept: bool) -> dict[str, object]:
    theorem = construction.theorem
    return {
        "name": construction.name,
        "kept": is_kept,
        "index": hex(construction.index),
        "built_bound": hex(construction.built.babai_bound),
        "babai_bound": hex(construction.tightened.babai_bound),
        "theorem": asdict(theorem) | {"bound": hex(theorem.bound)} if theorem else None,
    }


def field_json(plan: Plan) -> dict[str, Any]:
    field = plan.field.numbers
    return {
        "name": plan.name,
        "prefix": plan.prefix,
        "field": {
            "prime": hex(field.prime),
            **({"polynomial": hex(field.base_polynomial)} if isinstance(field, BinaryField) else {}),
            "degree": field.degree,
            "modulus": [hex(c) for c in field.modulus],
        },
        "plan": {"target": plan.target.name, "arithmetic": plan.field.code.representation.description},
    }


def inspection_json(plan: CurvePlan, findings: Sequence[Finding]) -> dict[str, object]:
    whole = _group_json(plan) | {"security": security_json(plan.curve.security, findings)}
    return (
        whole | {"g2": _group_json(plan.g2), "pairing": Library(plan.g2)[Pairing].description()} if plan.g2 else whole
    )


def _group_json(plan: CurvePlan) -> dict[str, object]:
    curve, field, splitting, basics = plan.curve, plan.curve.field, plan.curve.splitting, field_json(plan)

    def element(value: Fq | list[Fq]) -> object:
        if isinstance(value, list):
            return list(map(element, value))
        coefficients = [hex(c) for c in field.coefficients(value)]
        return coefficients if field.degree > 1 else coefficients[0]

    return {
        **{key: value for key, value in basics.items() if key != "plan"},
        "model": curve.shape.model,
        "coefficients": {key: element(value) for key, value in curve.shape.stated.items()},
        "order": hex(curve.order),
        "cofactor": hex(curve.cofactor),
        "generator": {key: element(value) for key, value in curve.shape.stated_point(curve.generator).items()},
        "endomorphisms": [
            {
                "name": name,
                **dict(zip("xy", morphism_text(curve.shape, each.morphism), strict=True)),
                "eigenvalue": hex(each.eigenvalue),
                "polynomial": each.polynomial,
                "origin": each.origin,
            }
            for name, each in splitting.maps.items()
        ],
        "dimension": splitting.dimension,
        "eigenvalues": [hex(each) for each in splitting.eigenvalues],
        "lattice": [[hex(entry) for entry in row] for row in splitting.lattice.basis],
        "babai_bound": hex(splitting.lattice.babai_bound),
        "subscalar_bits": splitting.lattice.babai_bound.bit_length(),
        "constructions": [_construction_json(each, each is splitting.kept) for each in splitting.constructions],
        "plan": {
            **basics["plan"],
            "coordinates": plan.model.name,
            "features": _features(plan),
            "chains": None,
            **{key: value for component in Library(plan) for key, value in component.summary().items()},
            "runners_up": {
                key: [{"choice": text, "extra_work": round(work, 3)} for text, work in others]
                for key, others in _runners_up(plan).items()
            },
        },
    }
