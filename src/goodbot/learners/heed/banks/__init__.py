"""What Heed does differently when the observation is a bank of detectors, such as the robot's."""
