"""The GHS descent in odd characteristic, after Diem.

Put the curve as y^2 = f(x), with four branch points on the line, in any position. Adjoining the square roots of f's
conjugates over a subfield gives a cover of genus 2^(m - 2) (r - 4) + 1, where they have r branch points in all, and m
of them are independent. Index calculus takes q^(2 - 2/(g - 1)) steps there, and q^(2 - 2/n) on the curve itself, for
an extension of degree n. The cover holds the subgroup only if g >= n, so it gains only if g = n.

The formula allows that for n = 3, where two conjugates of f share two branch points, and for n = 5, where f has four
of five conjugate points. In the second case the curve has all three points of order 2. Isogenies keep the number of
points, so a test of that number covers them too. For n = 3 no such test helps, since Tian (arXiv 2012.07173) reaches
genus 3 from some curves of prime order, by an isogeny of the Weil restriction.
"""

from curvesmith.derive.group import Group
from curvesmith.derive.security.finding import Finding, Status
from curvesmith.derive.security.subfields import Origin

TOPIC = "GHS"
UNKNOWN_ADVICE = "Take the level as an upper bound, or choose a field that has no such descent."
_NO_SUCH_COFACTOR = "Take the level as an upper bound, or choose a number of points that 4 does not divide."


def odd_descent_finding(origin: Origin, points: int) -> Finding | None:
    """None where there is no subfield to descend to."""
    varieties = [each for each in origin.varieties if each.dimension > 2]
    if not varieties:
        return None
    if not isinstance(origin.group, Group) or origin.curve_degree < origin.subgroup_degree:
        text = "covers by curves over a subfield are not tried in genus 2, or for a twist of a curve from a subfield"
        return Finding(TOPIC, Status.UNKNOWN, text, UNKNOWN_ADVICE)
    for each in varieties:
        if each.dimension == 3 or (each.dimension == 5 and points % 4 == 0):
            text = (
                "the subgroup may lie in a Jacobian of genus "
                f"{each.dimension} over a field of {each.field_bits:.0f} bits, which alone would leave about "
                f"{each.field_bits * (2 - 2 / (each.dimension - 1)):.0f} bits of security. None was searched for"
            )
            advice = UNKNOWN_ADVICE if each.dimension == 3 else _NO_SUCH_COFACTOR
            return Finding(TOPIC, Status.UNKNOWN, text, advice, values={"genus": each.dimension})
    text = "Diem's descent gains nothing on this curve or an isogenous one; other covers were not considered"
    return Finding(TOPIC, Status.OK, text)
