"""Features of a bank of detectors."""

import numpy as np

from goodbot.learners.heed.banks import Bank


def test_detectors_that_fire_together_share_features_and_every_observation_has_one_length():
    bank = Bank(3)
    bank.fit(np.array([[2.0, 2, 0], [0, 0, 3], [0, 0, 0]] * 10))
    dense = np.array([[1, 3, 0, 0, 7], [1, 9, 0, 0, 7], [1, 0, 0, 0, 7]], dtype=np.float32)
    bank.apply(dense)
    (constant, fired, partner, stranger, other), _, nothing = dense
    assert fired > partner > 0.2 * fired
    assert (abs(stranger) < 1e-5, other) == (True, 7)
    assert nothing[0] > 2 * constant
    assert np.ptp(np.linalg.norm(dense[:, :4], axis=1)) < 1e-5
