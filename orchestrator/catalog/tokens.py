"""The index's tokens, and the expressions that select products by them.

A token is a word's key after one letter, which says where in the product the word was found.
"""

from enum import StrEnum
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Expression: TypeAlias = str | tuple[Literal["any", "all", "but"], tuple["Expression", ...]]
Mask: TypeAlias = NDArray[np.bool_]  # one entry for each product, in catalogue order
Scores: TypeAlias = NDArray[np.float64]

EVERYTHING = "*"
COUNTRY_UNKNOWN = "?country"
KIND_UNSAID = "?kind"  # "London Eye" does not say what it is; "Museu do Prado" does
SEVERAL_DAYS = "+days"
NOTHING = "-"  # no product has this token


class Field(StrEnum):
    NAME = "n"  # the name or type says it
    BROADER = "b"  # the name says "veleiro", so it is a "barco"
    TAG = "t"
    SUMMARY = "s"  # the description's first sentence
    DESCRIPTION = "d"  # the rest, where much is mentioned in passing
    SEEN = "e"  # only watched or passed: "vista para o Cristo"
    INCLUDED = "i"  # comes with the product
    LISTED = "l"  # and the column of inclusions says so
    WITHOUT = "x"  # "sem fila", "não inclui almoço"
    PLACE = "p"  # the destination is in this place
    VISITS = "v"  # the name mentions this place, as a day trip's does


def token(field: Field, key: str) -> str:
    return field + key.replace(" ", "")


def any_of(*expressions: Expression) -> Expression:
    return "any", expressions


def all_of(*expressions: Expression) -> Expression:
    return "all", expressions


def but_not(wanted: Expression, unwanted: Expression) -> Expression:
    return "but", (wanted, unwanted)


def named(key: str) -> Expression:
    return any_of(token(Field.NAME, key), token(Field.BROADER, key))


def summarised(key: str) -> Expression:
    return any_of(named(key), token(Field.SUMMARY, key), token(Field.TAG, key))


def mentioned(key: str) -> Expression:
    return any_of(summarised(key), token(Field.DESCRIPTION, key), token(Field.LISTED, key))
