import numpy as np
import pytest


@pytest.fixture
def payments():
    """Makes labelled payments, with an amount and a score that falls by `shift` for the frauds."""

    def make(size=1500, seed=0, shift=0.0):
        random = np.random.default_rng(seed)
        is_fraud = random.random(size) < 0.15
        return {
            "y": np.where(is_fraud, "fraud", "good"),
            "score": random.normal((2 - shift) * is_fraud).round(10),
            "amount": random.lognormal(3, 1.2, size).round(10),
            "channel": np.where(random.random(size) < 0.3 + 0.4 * is_fraud, "web", "shop"),
            "device": random.choice(["phone", "desk", "tablet"], size),
        }

    return make
