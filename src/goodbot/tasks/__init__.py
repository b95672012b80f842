"""What a world tells repair about itself: the words for its parts, and its model as flat arrays."""
