"""Facts that are declared where they are gathered."""


class Facts:
    """Its constructor finds things out. Its public attributes, and nothing else, can then be handed over."""
