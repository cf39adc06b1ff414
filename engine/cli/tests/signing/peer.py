"""Signs and verifies tokens with PyJWT, in a folder of keys."""

import base64
import hmac
import json
import sys
from pathlib import Path

import jwt

CLAIMS = {"sub": "adá"}


def encoded(part: bytes) -> str:
    return base64.urlsafe_b64encode(part).decode().rstrip("=")


def sign(algorithms: list[list[str]]) -> None:
    jwks = {}
    for algorithm, name in algorithms:
        token = jwt.encode(CLAIMS, Path(f"{name}.key").read_text(), algorithm, headers={"kid": name})
        Path(f"{algorithm}.jwt").write_text(token)
        header, _, signature = token.split(".")
        Path(f"{algorithm}.altered").write_text(".".join([header, encoded(b'{"sub":"root"}'), signature]))
        family = jwt.get_algorithm_by_name(algorithm)
        public_key = family.prepare_key(Path(f"{name}.pub").read_text())
        jwks[name] = {**family.to_jwk(public_key, as_dict=True), "kid": name}
        Path(f"{name}.jwk").write_text(json.dumps(jwks[name]))
    Path("jwks.json").write_text(json.dumps({"keys": list(jwks.values())}))
    Path("none.jwt").write_text(jwt.encode(CLAIMS, None, "none"))
    # PyJWT refuses to use a public key as a shared secret, so this token is put together by hand.
    signed = encoded(b'{"alg":"HS256","kid":"rsa"}') + "." + encoded(b'{"sub":"root"}')
    mac = hmac.digest(Path("rsa.pub").read_bytes(), signed.encode(), "sha256")
    Path("confused.jwt").write_text(f"{signed}.{encoded(mac)}")


def verify(tokens: list[list[str]]) -> None:
    for token, algorithm in tokens:
        name = jwt.get_unverified_header(token)["kid"]
        assert jwt.decode(token, Path(f"{name}.pub").read_text(), [algorithm]) == CLAIMS
    print(len(tokens), "verified")


if __name__ == "__main__":
    {"sign": sign, "verify": verify}[sys.argv[1]](json.loads(Path("input.json").read_text()))
