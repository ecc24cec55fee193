"""What all input shares: the limits, the error, and the checks on numbers."""

MAX_STATES = 2_500
MAX_ACTIONS = 64
MAX_OUTCOMES = 1_000_000
MAX_EPISODE_STEPS = 1_000_000
MAX_FILE_BYTES = 10_000_000
MAX_MAGNITUDE = 1e12  # Of a reward or an initial value, so that no sum of them overflows.


class InputError(ValueError):
    """A mistake in what the user gave us. The message is one line that names the cause."""


def refuse_above(limit: int, count: int, things: str) -> None:
    if count > limit:
        raise InputError(f"{count:,} {things} is past the limit of {limit:,}")


def number(value: object, what: str, low: float, high: float) -> float:
    """A parsed value as a number in range. NaN fails the comparison, so it is refused too."""
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        raise InputError(f"{what} must be a number from {low:g} to {high:g}, not {value!r}")
    return float(value)


def whole_number(value: object, what: str, low: int, high: int) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not low <= value <= high:
        raise InputError(f"{what} must be a whole number from {low:,} to {high:,}, not {value!r}")
    return value


def typed_value(text: str) -> int | float | str:
    """What a person typed, as a number if it is one, ready for the checks above."""
    text = text.strip().replace("−", "-")
    for convert in (int, float):
        try:
            return convert(text)
        except ValueError:
            continue
    return text.lower()
