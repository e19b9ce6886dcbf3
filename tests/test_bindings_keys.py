"""Both bindings exchange key files with OpenSSL, and read PEM as people save it."""

import re
import subprocess
import sys
from base64 import b64encode
from functools import partial

import pytest

from bindings_support import build_python, cargo, files_of, small, write
from support import need_program

pytestmark = pytest.mark.xdist_group("bindings keys")

# Each spec's features, and its algorithm or its curve in OpenSSL.
CURVES = {
    "P-256": ("[]", "prime256v1"),
    "P-384": ("[]", "secp384r1"),
    "P-521": ("[]", "secp521r1"),
    "K-233": ("[]", "sect233k1"),
    "Ed25519": ("[eddsa]", "ED25519"),
    "Ed448": ("[eddsa]", "ED448"),
    "Curve25519": ("[rfc7748]", "X25519"),
}
USUAL = {("python", "P-256"): (), ("rust", "P-256"): pytest.mark.slow}
USUAL |= {("python", "Ed25519"): pytest.mark.slow, ("rust", "Ed25519"): pytest.mark.slow}

# Each program takes lines with a reader, a writer and a file in hexadecimal, and answers with a file or a message.
PYTHON = """
import sys
import cs_test as curve

for line in sys.stdin:
    reader, writer, data = line.rstrip("\\n").split(" ")
    data = bytes.fromhex(data)
    forms = [data, bytearray(data)]
    if reader.endswith("pem") and data.decode(errors="ignore").encode() == data:
        forms.append(data.decode())
    answers = set()
    for each in forms:
        try:
            answers.add(getattr(curve, writer)(getattr(curve, reader)(each)).hex())
        except curve.Error as error:
            answers.add(f"!{error}")
    (answer,) = answers
    print(answer, flush=True)
"""
RUST = """
use cs_test::*;

fn convert(reader: &str, writer: &str, data: &[u8]) -> Result<Vec<u8>, Error> {
    if reader.starts_with("public") {
        let key = if reader.ends_with("pem") { public_key_from_pem(data)? } else { public_key_from_der(data)? };
        return Ok(match writer {
            "public_key_to_pem" => public_key_to_pem(&key)TRY.as_bytes().to_vec(),
            _ => public_key_to_der(&key)TRY.to_vec(),
        });
    }
    let secret = if reader.ends_with("pem") { private_key_from_pem(data)? } else { private_key_from_der(data)? };
    Ok(match writer {
        "private_key_to_pem" => private_key_to_pem(SECRET)TRY.as_str().into(),
        "private_key_to_sec1_pem" => private_key_to_sec1_pem(SECRET)TRY.as_str().into(),
        _ => private_key_to_pkcs8(SECRET)TRY.as_bytes().to_vec(),
    })
}

fn main() {
    for line in std::io::stdin().lines() {
        let words: Vec<_> = line.as_ref().unwrap().split(' ').collect();
        let byte = |i| u8::from_str_radix(&words[2][2 * i..][..2], 16).unwrap();
        match convert(words[0], words[1], &(0..words[2].len() / 2).map(byte).collect::<Vec<_>>()) {
            Ok(file) => println!("{}", file.iter().map(|byte| format!("{byte:02x}")).collect::<String>()),
            Err(error) => println!("!{error}"),
        }
    }
}
"""


def openssl(*arguments, given=b""):
    need_program("openssl")
    return subprocess.run(["openssl", *arguments], input=given, capture_output=True, check=True).stdout


def new_key(name):
    curve = () if name.isupper() else ("-pkeyopt", f"ec_paramgen_curve:{name}")
    return openssl("genpkey", "-algorithm", "EC" if curve else name, *curve)


class Peer:
    def __init__(self, process, name):
        self._process, self.name, self.has_sec1 = process, name, name.islower()
        self.private = new_key(name)
        self.public = openssl("pkey", "-pubout", given=self.private)
        self.read_private = partial(self.convert, "private_key_from_pem", "private_key_to_pem")
        self.read_public = partial(self.convert, "public_key_from_pem", "public_key_to_pem")

    def convert(self, reader, writer, data):
        """The file as bytes, or the error's message."""
        print(reader, writer, data.hex(), file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline().strip()
        assert answer, "the program ended"
        return answer[1:] if answer.startswith("!") else bytes.fromhex(answer)


def command_for(language, folder, has_sec1, cache):
    if language == "python":
        build_python(folder)
        return [sys.executable, write(folder, {"python/convert.py": PYTHON}) / "python/convert.py"]
    source = RUST if has_sec1 else re.sub(".*sec1.*\n", "", RUST)
    source = source.replace("TRY", "?" * has_sec1).replace("SECRET", "&secret" if has_sec1 else "secret.as_bytes()")
    cargo("build", "--example", "convert", cwd=write(folder, {"examples/convert.rs": source}), cache=cache)
    return [cache / "debug/examples/convert"]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("target")


@pytest.fixture(
    scope="module",
    params=[
        pytest.param((language, name), marks=USUAL.get((language, name), pytest.mark.long), id=f"{language}-{name}")
        for name in CURVES
        for language in ("python", "rust")
    ],
)
def peer(request, tmp_path_factory, cache):
    (language, name), folder = request.param, tmp_path_factory.mktemp("library")
    features, theirs = CURVES[name]
    command = command_for(language, write(folder, files_of(small(name, features))), theirs.islower(), cache)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Peer(process, theirs)


@pytest.mark.sampled(2)
def test_we_write_what_openssl_writes(peer):
    for private in (new_key(peer.name) for _ in range(3)):
        pkey = partial(openssl, "pkey", given=private)
        public, public_der = pkey("-pubout"), pkey("-pubout", "-outform", "DER")
        pkcs8 = openssl("pkcs8", "-topk8", "-nocrypt", "-outform", "DER", given=private)
        ours = peer.convert("private_key_from_der", "private_key_to_pem", pkcs8)
        assert ours == pkey() == openssl("pkey", "-check", given=ours).removeprefix(b"Key is valid\n")
        assert peer.convert("private_key_from_pem", "private_key_to_pkcs8", private) == pkcs8
        ours = peer.convert("public_key_from_der", "public_key_to_pem", public_der)
        assert ours == public == openssl("pkey", "-pubin", given=ours)
        assert peer.convert("public_key_from_pem", "public_key_to_der", public) == public_der
        if peer.has_sec1:
            ours = peer.convert("private_key_from_pem", "private_key_to_sec1_pem", private)
            assert ours == pkey("-traditional")
            assert peer.read_private(ours) == openssl("pkey", given=ours) == private


def rewrapped(pem, width):
    first, *lines, last = pem.splitlines()
    digits = b"".join(lines)
    return b"\n".join([first, *(digits[i : i + width] for i in range(0, len(digits), width)), last, b""])


CERTIFICATE = b"-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
SAVED = {
    "CRLF": lambda pem: pem.replace(b"\n", b"\r\n"),
    "CR": lambda pem: pem.replace(b"\n", b"\r"),
    "byte-order mark": lambda pem: b"\xef\xbb\xbf" + pem,
    "UTF-16": lambda pem: ("\ufeff\u2d2d\n" + pem.decode()).replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16, big-endian": lambda pem: ("\ufeff" + pem.decode()).encode("utf-16-be"),
    "text around": lambda pem: "Bag Attributes\n    friendlyName: Zoë\n".encode() + pem + b"Keep it safe.\n\n",
    "Latin-1 around": lambda pem: b"Zo\xeb\n" + pem + b"\xa9\0",
    "text about PEM": lambda pem: b"# It starts with -----BEGIN PRIVATE KEY-----\n-----BEGIN is next\n" + pem,
    "certificates": lambda pem: CERTIFICATE + pem + CERTIFICATE,
    "joined with no newline": lambda pem: CERTIFICATE.rstrip() + pem,
    "no final newline": bytes.rstrip,
    "indented": lambda pem: b"".join(b"  \t" + line + b" \n\n" for line in pem.splitlines()),
    "on one line": lambda pem: pem.replace(b"\n", b" "),
    **{f"lines of {width}": partial(rewrapped, width=width) for width in (1, 63, 76, 1000)},
}


def test_a_file_as_people_save_it_reads_as_the_clean_one(peer):
    for how, saved in SAVED.items():
        assert peer.read_private(saved(peer.private)) == peer.private, how
        assert peer.read_public(saved(peer.public)) == peer.public, how
    assert peer.read_private(openssl("pkey", "-text", given=peer.private)) == peer.private
    if peer.has_sec1:
        with_parameters = openssl("ecparam", "-genkey", "-name", peer.name)
        assert with_parameters.startswith(b"-----BEGIN EC PARAMETERS")
        assert peer.read_private(with_parameters) == openssl("pkey", given=with_parameters)
        compressed = openssl("ec", "-pubout", "-conv_form", "compressed", given=peer.private)
        assert peer.read_public(compressed) == peer.public


def block(label, digits):
    return b"-----BEGIN %s-----\n%s\n-----END %s-----\n" % (label, digits, label)


def test_a_refusal_names_its_cause(peer):
    private, public, other = peer.private, peer.public, new_key("secp256k1")
    encrypt = partial(openssl, "pkey", "-aes128", "-passout", "pass:example", given=private)
    not_private = [
        ("is encrypted", encrypt()),
        *([("is encrypted", encrypt("-traditional"))] if peer.has_sec1 else []),
        *(("(2|several) keys", x) for x in (private + other, private.rstrip() + private, public + private)),
        ("holds a public key", public),
        ("another curve", other),
        ("another curve", block(b"PRIVATE KEY", b64encode(bytes(5000)))),
        ("another curve", block(b"PRIVATE KEY", b"")),
        *(("another algorithm or format", block(x + b" PRIVATE KEY", b"AAAA")) for x in (b"RSA", b"OPENSSH")),
        *(("no key", x) for x in (b"", b"\xff\xfe\0", CERTIFICATE, b"-----BEGIN ", b" " * 10**5, b"-" * 10**5)),
        ("damaged", private[:-30]),
        ("damaged", private.replace(b"END PRIVATE", b"END PUBLIC")),
        *(("damaged", block(b"PRIVATE KEY", x)) for x in (b"AA", b"A===", b"AB==", b"AAAA=", b"AA==AA==", b"AA_A")),
    ]
    not_public = [
        ("holds a private key", private),
        ("holds a private key", encrypt()),
        ("(2|several) keys", public + public),
        ("another curve", openssl("pkey", "-pubout", given=other)),
    ]
    for read, cases in ((peer.read_private, not_private), (peer.read_public, not_public)):
        for cause, file in cases:
            assert re.search(cause, str(read(file))), file[:300]


def test_only_the_digits_of_base64_are_digits(peer):
    digits = b64encode(bytes(range(256)) * 3).rstrip(b"=")
    for byte in range(256):
        message = peer.read_public(block(b"PUBLIC KEY", b"AAA" + bytes([byte])))
        assert ("damaged" not in message) == (byte in digits + b"="), byte
