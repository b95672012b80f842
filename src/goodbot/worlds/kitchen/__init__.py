"""A kitchen that is defined by data, in which a robot cook fetches, chops, bakes and delivers."""
