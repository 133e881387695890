"""The ways in which a customer is played."""

from enum import StrEnum, auto


class Way(StrEnum):
    COOPERATIVE = auto()
    QUESTIONS = auto()
    SPLIT = auto()
    CORRECTIONS = auto()
    STALLING = auto()
