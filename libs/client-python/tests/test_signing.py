import json
import stat
import traceback
from decimal import Decimal
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, utils
from cryptography.hazmat.primitives.hashes import SHA256
from hypothesis import given
from hypothesis import strategies as st
from support import VECTORS

from writ import Client, Grant, InvalidInput, Workload
from writ._json import dumps, loads
from writ._signing import decode, private_jwk, signing_input


@pytest.mark.parametrize("vector", VECTORS["intents"], ids=lambda vector: vector["name"])
@pytest.mark.parametrize("fraction", [Decimal, float])
def test_signs_the_bytes_that_typescript_signs(grant, vector, fraction):
    data = {"tool": "orders.call", "arguments": json.loads(vector["arguments"], parse_float=fraction)}
    signed = grant.sign("writ.intent.v1", data, vector["name"], VECTORS["time"])
    assert (signed.payload.decode(), signed.signature) == (vector["payload"], vector["signature"])


# Plain `st.text()` takes seconds to build its table of characters.
TEXT = st.text('a"\\/\0\n\x7fë\u2028注\ufeff😀')
SCALARS = (
    st.none()
    | st.booleans()
    | TEXT
    | st.integers(1 - 10**40, 10**40 - 1)
    | st.decimals(-(10**9), 10**9, places=6)
    | st.floats(-(2.0**52), 2.0**52).map(lambda number: Decimal(repr(number)))
)


@given(st.recursive(SCALARS, lambda inner: st.lists(inner) | st.dictionaries(TEXT, inner), max_leaves=8))
def test_json_comes_back_as_it_went(value):
    assert loads(dumps(value)) == value


LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    ("value", "why"),
    [
        (float("nan"), "NaN"),
        (Decimal("sNaN"), "NaN"),
        (float("-inf"), "infinity"),
        (1e19, "cannot be kept exactly"),
        (10**40, "cannot be kept exactly"),
        (Decimal("1e999999999"), "cannot be kept exactly"),
        (Decimal("1e-999999999"), "cannot be kept exactly"),
        (Decimal("0.10000000000000000001"), "cannot be kept exactly"),
        ("a\ud83d", "lone surrogate"),
        ({"\udc00": 1}, "lone surrogate"),
        ({1: 1}, "not a string"),
        (b"bytes", "not JSON"),
        (LOOP, "nested"),
    ],
)
def test_refuses_what_would_not_arrive_as_it_is(grant, stand_in, value, why):
    with pytest.raises(InvalidInput, match=rf"^data\.arguments\.amount.*{why}"):
        Workload(grant, stand_in.url).send("refunds.create", {"amount": value})
    assert stand_in.received == []


@pytest.mark.parametrize("request_id", ["", "a\n", "x" * 257, "\ud800"])
def test_refuses_a_request_id(grant, request_id):
    with pytest.raises(InvalidInput, match="request id"):
        grant.sign("writ.intent.v1", {}, request_id)


def test_refuses_too_large_a_request(grant):
    with pytest.raises(InvalidInput, match="256 KiB"):
        grant.sign("writ.intent.v1", {"note": "x" * 300_000})


def test_a_saved_grant_is_private_and_never_overwritten(grant):
    grant.save("saved.json")
    assert stat.S_IMODE(Path("saved.json").stat().st_mode) == 0o600
    assert json.loads(Path("saved.json").read_text())["key"] == VECTORS["key"]
    with pytest.raises(FileExistsError):
        grant.save("saved.json")


def test_loads_a_p256_key_from_a_file_that_windows_saved():
    key = ec.generate_private_key(ec.SECP256R1())
    text = json.dumps({"grant": {"id": "g", "task": "t"}, "key": private_jwk(key)}, indent=2)
    Path("grant.json").write_text(text, "utf-8-sig", newline="\r\n")
    signed = Grant.load("grant.json").sign("writ.intent.v1", {})
    header, signature = signed.signature.split("..")
    halves = (int.from_bytes(half, "big") for half in (decode(signature)[:32], decode(signature)[32:]))
    covered = signing_input(header, signed.payload)
    key.public_key().verify(utils.encode_dss_signature(*halves), covered, ec.ECDSA(SHA256()))
    assert json.loads(decode(header)) == {"alg": "ES256", "kid": "g"}


@pytest.mark.parametrize("damage", [("}}", ""), ("Ed25519", "X25519"), ('"task"', '"tusk"'), ('"d": "', '"d": "!')])
def test_a_key_shows_in_no_repr_and_no_error(grant, damage):
    secret = VECTORS["key"]["d"]
    Path("damaged.json").write_text(Path("vector.json").read_text().replace(*damage))
    with pytest.raises(InvalidInput, match=r"damaged\.json is not a grant file") as raised:
        Grant.load("damaged.json")
    assert raised.value.__context__ is None
    shown = [
        grant,
        vars(grant),
        Workload(grant, "https://writ.example"),
        traceback.format_exception(raised.value),
    ]
    assert secret not in repr(shown)


@pytest.mark.parametrize(
    ("url", "token"),
    [
        ("https://writ.example", "hush\nhush"),
        ("https://a:hush@writ.example", "t"),
        ("writ.example", "t"),
        ("", "t"),
    ],
)
def test_refuses_an_address_or_a_token_without_quoting_it(url, token):
    with pytest.raises(InvalidInput) as raised:
        Client(url, token=token)
    assert "hush" not in str(raised.value)
