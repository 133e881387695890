"""A setting that is sent as an HTTP header."""

from typing import Annotated

from pydantic import AfterValidator, SecretStr


def _fits_a_header(secret: SecretStr) -> SecretStr:
    text = secret.get_secret_value()
    if not (text.isascii() and text.isprintable()):
        raise ValueError("must be one line of ASCII characters")
    return secret


HeaderSecret = Annotated[SecretStr, AfterValidator(_fits_a_header)]
