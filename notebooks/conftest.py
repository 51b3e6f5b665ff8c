def pytest_collectstart(collector):
    """nbval compares each output's text. Cards also hold screen frames, which differ every time."""
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("text/html",)
