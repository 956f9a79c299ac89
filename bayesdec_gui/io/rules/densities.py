"""Writes the log density of each family of distributions as an expression."""

import math

import numpy as np
from scipy import special

from bayesdec_gui.core.model.likelihoods.bounded import Beta, Triangular, Uniform
from bayesdec_gui.core.model.likelihoods.continuous import Cauchy, Laplace, Normal, StudentT
from bayesdec_gui.core.model.likelihoods.counts import Binomial, NegativeBinomial, Poisson
from bayesdec_gui.core.model.likelihoods.density import Density
from bayesdec_gui.core.model.likelihoods.positive import Exponential, Gamma, LogNormal, Weibull
from bayesdec_gui.io.rules.language import RULED_OUT, Language

_LOG_ROOT_2PI = math.log(2 * math.pi) / 2
_AT_A_POLE = 1e20  # stands for an infinite log density, and still cannot bring back a class that is ruled out


def log_density(code: Language, density: Density, x: str) -> str:
    """Return the expression for a log density at x, which is not missing."""
    return code.log_sum([f"({code.log(weight)} + {_with_support(code, part, x)})" for weight, part in density.parts])


def _with_support(code: Language, density: Density, x: str) -> str:
    """Return the log density, with the ends of its support and all beyond them dealt with first."""
    ruled_out, branches = code.number(RULED_OUT), []
    if density.counts:
        branches.append((f"{x} > {code.call('floor', x)}", ruled_out))
    for end, side in zip(density.support, "<>", strict=True):
        if math.isfinite(end):
            at_end = float(density.log_density(np.array([end]))[0].clip(RULED_OUT, _AT_A_POLE))
            branches.append((f"{x} {side} {code.number(end)}", ruled_out))
            branches.append((code.equal(x, code.number(end)), code.number(at_end)))
    if density.support[0] == density.support[1]:
        return code.case(branches, ruled_out)
    return code.case(branches, f"({_inside(code, density, x)})")


def _inside(code: Language, density: Density, x: str) -> str:
    """Return the log density at an x that is strictly inside the support."""
    n = code.number

    def log(value: str) -> str:
        return code.call("log", value)

    def lgamma(value: str) -> str:
        return code.call("lgamma", value)

    def square(value: str, centre: float, scale: float) -> str:
        return code.call("pow", f"({value} - {n(centre)}) / {n(scale)}", n(2))

    match density:
        case Normal(mean=mean, sd=sd):
            return f"{n(-math.log(sd) - _LOG_ROOT_2PI)} - {square(x, mean, sd)} / {n(2)}"
        case Laplace(location=location, scale=scale):
            return f"{n(-math.log(2 * scale))} - {code.call('abs', f'{x} - {n(location)}')} / {n(scale)}"
        case Cauchy(location=location, scale=scale):
            return f"{n(-math.log(math.pi * scale))} - {log(f'{n(1)} + {square(x, location, scale)}')}"
        case StudentT(df=df, location=location, scale=scale):
            constant = -special.betaln(df / 2, 0.5) - math.log(df) / 2 - math.log(scale)
            return f"{n(constant)} - {n((df + 1) / 2)} * {log(f'{n(1)} + {square(x, location, scale * df**0.5)}')}"
        case LogNormal(mu=mu, sigma=sigma):
            return f"{n(-math.log(sigma) - _LOG_ROOT_2PI)} - {log(x)} - {square(log(x), mu, sigma)} / {n(2)}"
        case Exponential(rate=rate):
            return f"{n(math.log(rate))} - {n(rate)} * {x}"
        case Gamma(shape=shape, scale=scale):
            constant = -math.lgamma(shape) - shape * math.log(scale)
            return f"{n(constant)} + {n(shape - 1)} * {log(x)} - {x} / {n(scale)}"
        case Weibull(shape=shape, scale=scale):
            exponent = f"{n(shape)} * {log(f'{x} / {n(scale)}')}"
            power = code.exp(code.call("min", exponent, n(60)))  # beyond that the density is as good as 0
            return f"{n(math.log(shape))} - {log(x)} + {exponent} - {power}"
        case Beta(a=a, b=b):
            return f"{n(-special.betaln(a, b))} + {n(a - 1)} * {log(x)} + {n(b - 1)} * {log(f'{n(1)} - {x}')}"
        case Uniform(low=low, high=high):
            return n(-math.log(high - low))
        case Triangular(low=low, mode=mode, high=high):
            rising, falling = f"({x} - {n(low)}) / {n(mode - low or 1)}", f"({n(high)} - {x}) / {n(high - mode or 1)}"
            return f"{n(math.log(2 / (high - low)))} + {log(code.case([(f'{x} < {n(mode)}', rising)], falling))}"
        case Poisson(rate=rate):
            return f"{x} * {n(math.log(rate))} - {n(rate)} - {lgamma(f'{x} + {n(1)}')}"
        case Binomial(n=trials, p=p):
            choices = f"{n(math.lgamma(trials + 1))} - {lgamma(f'{x} + {n(1)}')} - {lgamma(f'{n(trials + 1)} - {x}')}"
            return f"{choices} + {x} * {n(special.logit(p))} + {n(trials * math.log1p(-p))}"
        case NegativeBinomial(mean=mean, shape=shape):
            constant = -math.lgamma(shape) - shape * math.log1p(mean / shape)
            choices = f"{lgamma(f'{x} + {n(shape)}')} - {lgamma(f'{x} + {n(1)}')}"
            return f"{n(constant)} + {choices} - {x} * {n(math.log1p(shape / mean))}"
    raise NotImplementedError(f"no code is written for the family {type(density).__name__}")
