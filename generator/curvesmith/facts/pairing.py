"""Gives the prover the resolved specs of both groups of a pairing."""

from curvesmith.plan import Plan
from curvesmith_verify.pairing.groups import PairingFacts
from curvesmith_verify.reference.stated import read_stated, read_stated_pairing


def pairing_facts(g2: Plan) -> PairingFacts:
    assert g2.request.g1
    whole, stated = g2.request.g1.request.resolved_spec, read_stated(g2.request.resolved_spec)
    return PairingFacts(read_stated(whole), read_stated_pairing(whole, stated), stated)
