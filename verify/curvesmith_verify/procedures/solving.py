"""Z3, with a stack of what it has been told."""

import z3

from curvesmith_verify.procedures.terms import Fact, Node, Term
from curvesmith_verify.smt import solver

_ARITHMETIC = "smt.arith.solver"  # A script can only choose it for the whole process, and other proofs follow there.
_SIMPLEX = 2  # Z3's older solver of arithmetic, which is the quicker here
_TRIAL_RESOURCES = 200_000
# Z3's time varies widely with its state and its seed, so a hard query gets several fresh starts.
_RETRIES = (*[1_000_000] * 3, *[5_000_000] * 3, *[20_000_000] * 3)
_SETTINGS = (("arith.solver", _SIMPLEX), ("arith.solver", _SIMPLEX, "relevancy", 0), ())


class Solver:
    def __init__(self) -> None:
        self._context, self._answer = z3.Context(), ""
        self._defined: dict[object, None] = {}
        self._sizes: list[int] = []  # of that, at each push
        self._levels: list[list[str]] = [[]]
        self._pending: list[str] = []

    def push(self) -> None:
        self._pending.append("(push)")
        self._levels.append([])
        self._sizes.append(len(self._defined))

    def pop(self) -> None:
        self._pending.append("(pop)")
        self._levels.pop()
        for _ in range(len(self._defined) - self._sizes.pop()):
            self._defined.popitem()

    def add(self, fact: Fact) -> None:
        self._say(f"(assert {self._text(fact)})")

    def add_bounds(self, atom: Term) -> None:
        for relation, limit in ((">=", atom.low), ("<=", atom.high)):
            if limit is not None:
                self._say(f"(assert ({relation} {self._text(atom)} {solver.number(limit)}))")

    def soon_refutes(self, fact: Fact) -> bool:
        query = f"(push)(assert {self._text(fact)})(set-option :rlimit {_TRIAL_RESOURCES})(check-sat)"
        text, self._pending = "\n".join([*self._pending, query, "(set-option :rlimit 0)(pop)"]), []
        usual = z3.get_param(_ARITHMETIC)
        z3.set_param(_ARITHMETIC, _SIMPLEX)
        try:
            self._answer = str(z3.Z3_eval_smtlib2_string(self._context.ref(), text)).strip()
        finally:
            z3.set_param(_ARITHMETIC, usual)
        if self._answer == "unsat":
            solver.record(lambda: self._script(fact), self._answer)
        return self._answer == "unsat"

    def refutes(self, fact: Fact) -> bool:
        if self.soon_refutes(fact) or self._answer == "sat":
            return self._answer == "unsat"
        for seed, resources in enumerate(_RETRIES):
            fresh = z3.SimpleSolver(ctx=z3.Context())
            fresh.set("random_seed", seed, *_SETTINGS[seed % len(_SETTINGS)])
            fresh.from_string(self._script(fact))
            with solver.limited(resources):
                if (answer := solver.check(fresh)) != z3.unknown:
                    return bool(answer == z3.unsat)
        return False

    def _script(self, fact: Fact) -> str:
        return "\n".join([*(line for level in self._levels for line in level), f"(assert {self._text(fact)})\n"])

    def _say(self, line: str) -> None:
        self._pending.append(line)
        self._levels[-1].append(line)

    def _text(self, node: Node) -> str:
        if isinstance(node, Term) and not node.parts:
            return solver.number(node.constant)
        if node.number not in self._defined:
            operands, sort = [*map(self._text, node.operands)], "Int" if isinstance(node, Term) else "Bool"
            if isinstance(node, Term) and node.op == "+":
                operands = [f"(* {solver.number(c)} {x})" for x, (_, c) in zip(operands, node.parts, strict=True)]
                operands.append(solver.number(node.constant))
            if node.op[0].isupper() and node.op not in self._defined:
                self._defined[node.op] = None
                self._say(f"(declare-fun {node.op} ({'Int ' * len(operands)}) {sort})")
            self._defined[node.number] = None
            self._say(
                f"(define-fun n{node.number} () {sort} ({node.op} {' '.join(operands)}))"
                if operands
                else f"(define-fun n{node.number} () {sort} {node.op})"
            )
        return f"n{node.number}"
