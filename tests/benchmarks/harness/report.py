"""Lines that every benchmark words alike."""

from statistics import median

MET, MISSED = "met:    ", "MISSED: "


def target(name, figure, most, unit=""):
    verdict = MET if figure <= most else MISSED
    ratio = f"{figure / most:.2f} of the limit"
    print(f"{verdict}{name}: {figure:.3g}{unit} (limit {most:g}{unit}; {ratio})")


def spread(values, scale=1, digits=0):
    """The median, then the least and the most."""
    middle, low, high = (f"{pick(values) * scale:,.{digits}f}" for pick in (median, min, max))
    return f"{middle} ({low}-{high})"


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]
