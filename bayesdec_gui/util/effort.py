"""The settings that trade the accuracy or smoothness of slow results for speed."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Effort:
    """Sets how much work goes into each slow result. The product uses the defaults, and tests may use less."""

    refits: int = 400
    """Bootstrap resamples on which the model is fitted again, for the interval of a threshold."""
    recounts: int = 2000
    """Bootstrap resamples on which a fixed rule is counted again, for the interval of its risk."""
    posterior_rules: int = 2000
    """Draws from a posterior whose rules are solved, for the credible band of a threshold."""
    sweep_values: int = 61
    """Values of an input at which a sweep is evaluated."""
    sampled_sweep_values: int = 21
    """Values of an input at which a sweep is evaluated, if each value needs sampling or a search for limits."""
    limit_rates: int = 30
    """Rates of a limit at which its cost is found."""
    map_values: tuple[int, int] = (33, 13)
    """Values across and up with which the map of two inputs starts."""
    search_stride: int = 1
    """The search for a change of action tries every n-th of its usual steps."""
    search_tolerance: float = 1e-11
    """The relative precision at which that search stops."""
    background_delay: float = 0.15
    """Seconds before slow work starts, so that a run of edits does not compete with work that will be dropped."""
    poll_milliseconds: int = 30
    """How often the window looks for finished work."""


USUAL_EFFORT = Effort()
