"""Learners with neural networks. They need the extra `deep`."""

from goodbot.errors import import_extra

import_extra("torch", "deep")
