"""Brews tea."""

LITRES = 1


class Pot:
    """Holds one litre."""

    def pour(self, cups):
        """Fills each cup."""
        return [0.2] * cups


def steep(minutes):
    """Waits, in seconds."""
    return minutes * 60


def rinse():
    """Warms the pot."""
    return True
