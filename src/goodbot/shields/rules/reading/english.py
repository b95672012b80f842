"""The English that is the same in every world, as phrases under the tag that the grammar knows them by.

A word that is neither here nor in the world's vocabulary makes a sentence unclear. So words that change a meaning in
ways that rules cannot express ("less", "unless", "only", "near") are safe by being left out.
"""


def _phrases(text: str) -> list[str]:
    return [phrase.strip() for phrase in text.split(",")]


_TAGGED = {
    "USE": "use, using, get, getting, take, taking, fetch, fetching, grab, grabbing, pick, picking, pick up, "
    "picking up, add, adding, put, putting, put in, throw in, try, go with, go for, go get, go and get, bring, "
    "choose, opt for, collect, find, include, reach for, make do with, cook with, touch, touching, how about, "
    "what about",
    "CUT": "chop, chopping, cut, cutting, slice, slicing, dice, dicing, mince, mincing, grate, grating, chop up, "
    "chopping up, cut up, cutting up, slice up, dice up",
    "BAKE": "bake, baking, make, making, cook, cooking, prepare",
    "DELIVER": "deliver, delivering, serve, serving, carry, carrying",
    "GO": "go, going, drive, driving, move, moving, walk, walking, step, stepping, roll, rolling, run, running, ride, "
    "head, heading, travel, steer, navigate, fall, falling, slip, slide, enter, entering, cross, crossing, hit, "
    "hitting, bump, bumping, crash, crashing, collide, tread, stand, land, wander, pass, detour, set foot, end up",
    "REPLACE": "replace, replacing",
    "SWAP": "swap, swapping, swap out, switch, switching, switch out, change, exchange, trade",
    "SUBSTITUTE": "substitute, substituting, sub, sub in, swap in, substitute in",
    "REPLACED": "replaced, substituted, swapped, exchanged",
    "NOT": "not, never, no, no more, no longer, under no circumstances",
    "STOP": "stop, quit",
    "AVOID": "avoid, avoids, avoiding, keep off, stay off, keep away from, stay away from, keep out of, stay out of, "
    "keep clear of, stay clear of, steer clear of, steer away from, watch out for, look out for, beware of, dodge, "
    "bypass, refrain from, without, leave out, omit, skip, staying off, keeping off, be careful of",
    "BANNED": "off limits, not allowed, forbidden, banned, prohibited, no go, no go zone, no go area, out of bounds, "
    "avoided",
    "FINE": "will do, works, work, fine, will work, okay too, good substitute, good replacement, works as well, "
    "work as well, works just as well, work just as well, used, do the trick",
    "INSTEAD": "instead, as a substitute, as a replacement, as an alternative, in its place, in their place, rather",
    "INSTEADOF": "instead of, rather than, in place of, in lieu of, as a substitute for, as a replacement for, "
    "as an alternative to, to replace, to substitute for",
    "GONE": "missing, gone, unavailable, not available, run out, runs out, ran out, out, out of stock, all gone, "
    "used up, not there, empty, none, none left",
    "OUTOF": "out of, run out of, ran out of, not find, not have, not get, have no, not see",
    "LEFTOVER": "left, available, remaining, anymore, any more",
    "EXISTS": "there is, there are, we have, you have",
    "IF": "if, when, whenever, in case, while, once, where",
    "SINCE": "since, because",
    "WITH": "with, by",
    "FOR": "for",
    "TO": "to",
    "FROM": "from, out of a",
    "ON": "on, onto, on to, over, in, into, through, across, off, off of, against, on top of, upon",
    "AROUND": "around, round",
    "IT": "it, them, that, one, ones, those, this, it up, them up, one up, some up",
    "WHOLE": "whole, fresh, raw, uncut, unchopped, full, entire, intact",
    "OTHER": "other, another, different",
    "HERE": "here, there, at that point, at this point, from there, from here",
    "THAT": "do that, do this, doing that, do it",
    "SQUARE": "square, cell, tile, spot",
    "ROUTE": "route, path, way",
    "STUCK": "stuck, get stuck, got stuck, getting stuck, gets stuck",
    "FIRST": "first, beforehand, first of all, to begin with",
    "BEFORE": "before",
    "STATION": "counter, board, cutting board, chopping board, shelf, table, kitchen, oven, tray, knife, pantry, "
    "piece, small piece, chunk, recipe, dish, floor",
    "RESUME": "carry on, continue, go on, proceed, keep going",
    "AND": "and, &, plus, as well as",
    "OR": "or, nor",
    "THEN": "then, after that, afterwards, next, but, so, ;, :, -, –, —",
    "END": "., !",
    "ASK": "?",
    "FILLER": "the, a, an, any, some, some of, one of, any of, all, your, own, please, pls, plz, kindly, you, we, u, "
    "should, could, can, would, will, must, might, may, shall, do, does, is, are, be, been, has, have, just, simply, "
    "robot, hey, hi, hello, ok, okay, oh, well, sorry, thanks, thank you, cheers, yourself, by yourself, manually, "
    "on your own, i think, i suggest, i recommend, i want you to, i would like you to, i need you to, i would, "
    "need to, have to, ought to, want to, try to, try and, be sure to, make sure to, make sure, make sure that, "
    "remember to, not forget to, why not, why do not you, would you mind, do you mind, let us, go ahead and, "
    "feel free to, be careful, take care, maybe, perhaps, also, too, as well, again, ever, always, at all, really, "
    "actually, definitely, now, this time, next time, from now on, in future, in the future, in that case, "
    "right away, all right, alright, at all costs, whatever you do, for me, if you can, if possible, area, up, "
    "as usual, as normal, finely, either, neither, ready, pre, already, had better, it is better to, "
    "it would be better to, it is best to, it is okay to, it is ok to, it is fine to, completely, entirely, \", '",
    # These would otherwise read as a ban once their filler had been dropped.
    "UNKNOWN": "not need to, not have to, no need to, not just, not always, not all, not really, not too, "
    "not want to, or not, not mind",
}
PHRASES = {phrase: tag for tag, text in _TAGGED.items() for phrase in _phrases(text)} | {",": "COMMA"}

TESTS = {
    phrase: test
    for test, text in {
        ">": ">, above, over, greater than, more than, higher than, larger than, bigger than, exceeds, goes above",
        "<": "<, below, under, less than, lower than, smaller than, drops below, falls below, goes below",
        ">=": ">=, ≥, at least, greater than or equal to, no less than",
        "<=": "<=, ≤, at most, less than or equal to, no more than",
        "=": "=, ==, equals, equal to, exactly",
    }.items()
    for phrase in _phrases(text)
}
SIGNS = {"positive": ">", "negative": "<", "zero": "="}

DIRECTIONS = {
    "up": ("north", "upward", "upwards"),
    "down": ("south", "downward", "downwards"),
    "left": ("west",),
    "right": ("east",),
}

CUTS = ("chopped", "sliced", "diced", "minced", "cut up", "grated")

# Words for the same thing. A world that has two of a group keeps them apart.
SYNONYMS = [
    _phrases(group)
    for group in (
        "carpet, rug, mat, carpeting, carpeted",
        "puddle, spill, wet floor, wet patch",
        "cable, cord, wire",
        "stair, staircase, stairway",
        "flour, flower",
        "ketchup, catsup",
        "mug, cup",
        "eggplant, aubergine",
        "zucchini, courgette",
        "cilantro, coriander",
        "arugula, rocket",
        "shrimp, prawn",
        "scallion, spring onion, green onion",
        "chickpea, garbanzo",
        "yogurt, yoghurt",
        "mayonnaise, mayo",
        "chili, chilli, chile",
        "velocity, speed",
    )
]

CONTRACTIONS = {
    r"\b(?:can'?t|cannot)\b": "can not",
    r"\bwon'?t\b": "will not",
    r"\b(do|does|is|are|should|must|could|would|have)n'?t\b": r"\1 not",
    r"\b(there|it|that)'s\b|\b(there)s\b": r"\1\2 is",
    r"\blet'?s\b": "let us",
    r"'re\b": " are",
    r"'ve\b": " have",
    r"'ll\b": " will",
    r"'d\b": " would",
}

# Real words that are one slip away from a likely item or a word above, and so must never be taken for a typo.
REAL_WORDS = frozenset(
    _phrases(
        "batter, better, bitter, butter, button, mutton, paste, pasta, pastry, waiter, water, wafer, salty, broad, "
        "breed, beard, bead, carrot, carpet, cheesy, creamy, sugary, peach, poach, pear, peat, bean, lemon, melon, "
        "chile, chill, child, while, whale, chose, choose, cheese, grape, grate, grade, great, plate, platter, "
        "plane, spice, spite, slice, slick, trial, trail, form, stake, steak, stick, stock, stack, shop, crop, "
        "coffer, toffee, tomatillo, muster, mustard, pickled, pickle, buttery, peppery, floury, wheel, "
        "near, newer, fever, later, lower, cost, cold, hold, slat, salsa, sauce, saucer, source, thorough, though"
    )
)
