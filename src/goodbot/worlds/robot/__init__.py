"""A camera-driven TurtleBot, simulated or reached through rosbridge, with the same features and actions."""
