"""The components, in the order of their parts of the header, and the plan that they make together."""

from curvesmith.components.batch import Batch
from curvesmith.components.batch_verification import BatchVerification
from curvesmith.components.bip340 import Bip340
from curvesmith.components.bls.batch import BlsBatch
from curvesmith.components.bls.keys import BlsKeys
from curvesmith.components.bls.signatures import BlsSignatures
from curvesmith.components.chains import Chains
from curvesmith.components.comb import FixedBase
from curvesmith.components.component import Component, CurveComponent
from curvesmith.components.dispatch import Dispatch
from curvesmith.components.ecdh import Ecdh
from curvesmith.components.ecdsa import Ecdsa
from curvesmith.components.ecdsa.der import Der
from curvesmith.components.ecdsa.recovery import Recovery
from curvesmith.components.eddsa import Eddsa
from curvesmith.components.encodings import Encodings
from curvesmith.components.equations import Equations
from curvesmith.components.field import FieldArithmetic
from curvesmith.components.hash_to_curve import HashToCurve
from curvesmith.components.hashing import HASHES
from curvesmith.components.key_files import ByteKeyFiles, PointKeyFiles
from curvesmith.components.keys import KeyGeneration, KeyPairs
from curvesmith.components.msm import Msm
from curvesmith.components.mul import Multiplication
from curvesmith.components.mul.ladder import LadderMul
from curvesmith.components.mul.method import MulMethod
from curvesmith.components.mul.regular import RegularMul
from curvesmith.components.mul.sac import SignAlignedMul
from curvesmith.components.mul2 import DoubleProducts
from curvesmith.components.pairing import Pairing
from curvesmith.components.pairing.target_group import TargetGroup
from curvesmith.components.parallel import Parallel
from curvesmith.components.points import Points
from curvesmith.components.ristretto import RistrettoGroup
from curvesmith.components.scalars import Scalars
from curvesmith.components.schnorr import Schnorr
from curvesmith.components.vartime import VariableTime
from curvesmith.components.xdh import Xdh
from curvesmith.errors import RefusalError
from curvesmith.plan import Plan, Request
from curvesmith.plan.coordinates import MODELS
from curvesmith.plan.whole import start_plan
from curvesmith.spec.schema import Preferences

COMPONENTS: list[type[Component]] = [
    Dispatch,
    Points,
    Encodings,
    Multiplication,
    RegularMul,
    SignAlignedMul,
    LadderMul,
    FixedBase,
    VariableTime,
    DoubleProducts,
    Msm,
    Ecdh,
    Batch,
    Chains,
    Parallel,
    FieldArithmetic,
    Scalars,
    Equations,
    KeyGeneration,
    *HASHES.values(),
    HashToCurve,
    Ecdsa,
    Recovery,
    Der,
    KeyPairs,
    Schnorr,
    Bip340,
    Eddsa,
    BatchVerification,
    Xdh,
    RistrettoGroup,
    PointKeyFiles,
    ByteKeyFiles,
    BlsKeys,
    Pairing,
    TargetGroup,
    BlsSignatures,
    BlsBatch,
]


def known_words() -> dict[str, list[str]]:
    """What each of these keys of a spec may say."""
    return {
        "coordinates": ["auto", *(each.name for each in MODELS)],
        "method": ["auto", *(each.name for each in COMPONENTS if issubclass(each, MulMethod))],
        "features": [*dict.fromkeys(each.feature for each in COMPONENTS if each.feature)],
    }


def require_known_words(preferences: Preferences) -> None:
    features = [] if preferences.features == "all" else preferences.features
    said = [(preferences.coordinates, ("coordinates",)), (preferences.method, ("method",))]
    for word, key in (*said, *((each, ("features", index)) for index, each in enumerate(features))):
        if word not in (known := known_words()[str(key[0])]):
            raise RefusalError(f"{word[:40]!r} is not one of {', '.join(known)}", *key)


def make_plan(request: Request) -> Plan:
    offered = [each for each in COMPONENTS if request.curve or not issubclass(each, CurveComponent)]
    plan = start_plan(request, offered)
    taken = [each for each in offered if not each.is_on_demand and plan.find(each)]
    for each in taken:
        taken += [needed for needed in (*each.needs, *plan[each].needs) if needed not in taken]
    plan.components += [each for each in offered if each in taken]
    return plan
