"""Rules that repair a policy: what they say, how they are read from English, checked and enforced."""

from goodbot.shields.rules.rule import Alternative, Condition, Forbid, Refine, Rule
from goodbot.shields.rules.shield import RuleShield

__all__ = ["Alternative", "Condition", "Forbid", "Refine", "Rule", "RuleShield"]
