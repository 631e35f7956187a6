"""Fabrics built from a few numbers: `generate(Design("rail-optimised", nodes=128))`."""

from topology.core.generate.build import generate, wear
from topology.core.generate.design import KINDS, Design, Kind, parse_ratio

__all__ = ["KINDS", "Design", "Kind", "generate", "parse_ratio", "wear"]
