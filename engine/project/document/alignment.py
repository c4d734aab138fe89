"""Which item of an old list each item of a new list came from."""

from collections import defaultdict
from collections.abc import Hashable, Sequence


def align(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[int | None]:
    """For each new item: the position of its equal in `old`, else of the item whose place it took, else None."""
    shortest = min(len(old), len(new))
    start = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    end = next((at for at in range(shortest - start) if old[~at] != new[~at]), shortest - start)
    old_stop, new_stop = len(old) - end, len(new) - end

    places = defaultdict(list)
    for at in reversed(range(start, old_stop)):
        places[old[at]].append(at)
    middle = [places[item].pop() if places.get(item) else None for item in new[start:new_stop]]

    vacant = {at for unmatched in places.values() for at in unmatched}
    following = start
    for at, source in enumerate(middle):
        if source is None and following in vacant:
            middle[at] = source = following
            vacant.remove(following)
        if source is not None:
            following = source + 1
    return [*range(start), *middle, *range(old_stop, len(old))]
