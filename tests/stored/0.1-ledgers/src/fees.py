def late_fee(days):
    """The fee for paying late."""
    return 2 * days
