"""Teaches a skill through the public interface."""

import uuid


def teach(lab, site, act, *lessons, name=None, **opening):
    """Records `act(page, **inputs)` once for each dict of inputs, and synthesizes."""
    demos = []
    for inputs in lessons or [{}]:
        with lab.open(site, **opening) as page, page.record(inputs=inputs) as recording:
            act(page, **inputs)
        demos.append(recording.demo)
    return lab.synthesize(demos, name=name or f"skill-{uuid.uuid4().hex[:8]}")
