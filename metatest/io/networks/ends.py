"""Which two columns of a table are the ends of its edges. Every pair is weighed, and a tie is an error."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from metatest.io.networks.column_names import NamedEnds, named_ends, names_a_symbol, names_an_id
from metatest.io.networks.profiles import Profile, determines, meet_by_chance, profiles, same_ids, shared_pool
from metatest.io.tables.column import is_number
from metatest.io.tables.layout import Layout, keyword
from metatest.model.errors import InputError, listing
from metatest.model.ids import is_whole_number

_MOST_COLUMNS = 40  # that are weighed by their values alone: the work grows with the square
_POOLED = 0.25  # `shared_pool` of two ends is 0.4 or more even in a sparse sample; of ids and counts, under 0.2
_CLEAR_LEAD = 1.5  # times a rival's evidence, below which two pairs are tied
_FAR_LEAD = 2  # which overrules the order of the columns
_MOST_SHOWN = 6
_ENOUGH_ROWS = 8  # in fewer, numbers show no pattern


@dataclass(frozen=True, eq=False)
class Pair:
    first: Profile
    second: Profile
    pool: float
    names: NamedEnds | None = None

    @property
    def sides(self) -> tuple[Profile, Profile]:
        return self.first, self.second

    @property
    def columns(self) -> tuple[int, int]:
        return self.first.column, self.second.column

    @property
    def n_ids(self) -> int:
        return len(self.first.values | self.second.values)

    @property
    def numeric(self) -> bool:
        return self.first.numeric and self.second.numeric

    @property
    def pooled(self) -> bool:
        return self.pool >= _POOLED

    def aligned(self, other: Pair) -> Pair | None:
        """This pair in the order in which it names the same edges as the other, if it does."""
        for turned in (self, replace(self, first=self.second, second=self.first)):
            if all(same_ids([mine], [theirs]) for mine, theirs in zip(turned.sides, other.sides, strict=True)) and (
                self.pooled != other.pooled or same_ids(turned.sides, other.sides)
            ):
                return turned
        return None

    def describes(self, other: Pair) -> bool:
        """Whether this pair holds a class of the other's nodes, such as their species."""
        repeats = other.n_ids < 2 * len(other.first.cells) - 1
        orders = (self.sides, (self.second, self.first))
        return repeats and self.n_ids < other.n_ids and any(determines(other.sides, sides) for sides in orders)


@dataclass(frozen=True)
class Ends:
    """`choices` are pairs of columns that name the same edges, best first. `aliases` has each end's columns."""

    choices: list[tuple[int, int]]
    aliases: tuple[list[int], list[int]]
    names: NamedEnds | None


def choose_ends(layout: Layout, chosen: Sequence[str | int] | None) -> Ends:
    named = named_ends(layout.header or ())
    if chosen is not None:
        first, second = (layout.choose(name) for name in chosen)
        if first == second:
            raise layout.source.error("columns= (--columns) must name two different columns, such as bait and prey.")
    elif layout.width < 2:
        raise layout.source.error("expected two node ids on each line; found one.", layout.rows[0].line)
    elif layout.width == 2 and not layout.header and _hold_ids(layout):
        return Ends([(0, 1)], ([0], [1]), None)  # the commonest file has nothing to weigh
    wanted = {*range(min(layout.width, _MOST_COLUMNS)), *(column for ends in named for column in ends[:2])}
    by_column = {
        profile.column: profile for profile in profiles(layout, wanted | ({first, second} if chosen else set()))
    }
    columns = [profile for _, profile in sorted(by_column.items()) if profile.could_be_ids]
    pairs = _pairs(columns, named)
    if chosen is not None:
        names = next((ends for ends in named if {first, second} == set(ends[:2])), None)
        best = _pair(by_column[first], by_column[second], names)
    else:
        best = _best(layout, columns, pairs) or _by_position(layout, columns, by_column)
    has_patterns = len(best.first.cells) >= _ENOUGH_ROWS
    rivals = [pair for pair in pairs if pair.columns != best.columns and (pair.names or (pair.pooled and has_patterns))]
    same = [best, *filter(None, (pair.aligned(best) for pair in rivals if not _has_row_names(layout, pair)))]
    aliases = _aliases(layout, same, columns)
    choices = [best] if chosen is not None else _preferred(layout, same)
    return Ends([pair.columns for pair in choices], aliases, next((pair.names for pair in same if pair.names), None))


def _hold_ids(layout: Layout) -> bool:
    return not any(is_number(cell) and not is_whole_number(cell) for row in layout.rows for cell in row.cells)


def _pair(first: Profile, second: Profile, names: NamedEnds | None = None) -> Pair:
    return Pair(first, second, shared_pool(first, second), names)


def _pairs(columns: list[Profile], named: list[NamedEnds]) -> list[Pair]:
    by_columns = {frozenset(ends[:2]): ends for ends in named}
    pairs = []
    for first, second in itertools.combinations(columns, 2):
        names = by_columns.get(frozenset((first.column, second.column)))
        turned = names is not None and names.first == second.column
        pairs.append(_pair(second, first, names) if turned else _pair(first, second, names))
    return pairs


def _has_row_names(layout: Layout, pair: Pair) -> bool:
    return any(_is_row_names(layout, profile) for profile in pair.sides)


def _is_row_names(layout: Layout, profile: Profile) -> bool:
    """Row numbers, or a first column of distinct values without a name."""
    if layout.header:
        unnamed = not layout.header[profile.column] and profile.column == 0 and profile.all_distinct
        return unnamed or (layout.numbers_rows(profile.column) and not _names_a_node(layout.header[profile.column]))
    return layout.numbers_rows(profile.column)


def _names_a_node(name: str) -> bool:
    return keyword(name) != "id" and names_an_id(name)


def _best(layout: Layout, columns: list[Profile], pairs: list[Pair]) -> Pair | None:
    """The pair that names or values show to be the ends, if any does."""
    if sure := [pair for pair in pairs if pair.names and pair.names.sure]:
        pooled = [pair for pair in sure if pair.pooled]
        telling = [pair for pair in sure if pair.names and pair.names.relation != "plain"]
        return _only(layout, pooled or telling or sure)
    usable = [pair for pair in pairs if not _has_row_names(layout, pair)]
    pooled = [pair for pair in usable if pair.pooled]
    pooled = [pair for pair in pooled if not any(pair.describes(other) and not pair.aligned(other) for other in pooled)]
    words = [pair for pair in pooled if not pair.numeric]
    if words:
        fewest = min(pair.n_ids for pair in words)
        mirrored = [pair for pair in words if pair.names]
        return _only(layout, mirrored or [*words, *(pair for pair in pooled if pair.numeric and pair.n_ids > fewest)])
    if mirrored := [pair for pair in usable if pair.names and (pair.pooled or not pair.numeric)]:
        return _only(layout, [pair for pair in mirrored if not pair.numeric] or mirrored)
    if pooled and len(columns[0].cells) >= _ENOUGH_ROWS:
        return _among_numbers(layout, pairs, pooled)
    return None


def _only(layout: Layout, pairs: list[Pair]) -> Pair:
    best = max(pairs, key=lambda pair: pair.n_ids)
    if rivals := [pair for pair in pairs if pair is not best and not pair.aligned(best) and not pair.describes(best)]:
        raise _unclear(layout, [best, *rivals])
    return best


def _among_numbers(layout: Layout, pairs: list[Pair], pooled: list[Pair]) -> Pair | None:
    """Columns of numbers overlap by accident, so the first two stand unless another pair is far better."""
    opening = next(pair for pair in pairs if not (layout.header and _has_row_names(layout, pair)))
    credible = [pair for pair in pooled if not meet_by_chance(*pair.sides) and not pair.aligned(opening)]
    # A first column also counts the rows in a tree that is listed by child.
    counts_rows = _has_row_names(layout, opening)
    doubtful = counts_rows or bool(layout.header) or meet_by_chance(*opening.sides)
    rivals = [pair for pair in credible if pair.pool >= opening.pool * (1 if doubtful else _CLEAR_LEAD)]
    if not rivals:
        if counts_rows and _FAR_LEAD * opening.pool < max(pair.pool for pair in pooled):
            raise _unclear(layout, [opening, *pooled])
        return opening if opening.pooled else None
    best = max(rivals, key=lambda pair: pair.pool)
    # Two columns of words that share no id may be two sides, beside two counts.
    are_words = not any(side.numeric or len(side.values) == 1 for side in opening.sides)
    is_beaten = _FAR_LEAD * opening.pool <= best.pool and (doubtful or not opening.pooled) and not are_words
    if not is_beaten or len(best.first.cells) < 2 * _ENOUGH_ROWS:
        raise _unclear(layout, [opening, *rivals])
    return _only(layout, [pair for pair in rivals if _CLEAR_LEAD * pair.pool >= best.pool])


def _is_key(profile: Profile, columns: list[Profile]) -> bool:
    """Whether a column names the rows, where other columns repeat their values."""
    repeating = [other for other in columns if not other.all_distinct]
    return profile.all_distinct and len(profile.cells) >= _ENOUGH_ROWS and len(repeating) >= 2


def _by_position(layout: Layout, columns: list[Profile], by_column: dict[int, Profile]) -> Pair:
    """With no names and no shared ids to go by: the first two kinds of id, if no later column competes with them."""
    unnumbered = [profile for profile in columns if not _is_row_names(layout, profile)]
    numbers_only = len(columns) > 2 and all(profile.numeric for profile in columns[:3])
    is_short = len(by_column[0].cells) < _ENOUGH_ROWS
    if not layout.header and (
        len(unnumbered) < 2 or (numbers_only and (is_short or _pair(columns[0], columns[1]).pool))
    ):
        unnumbered = columns
    if len(unnumbered) < 2:
        opening = _pair(by_column[0], by_column[1])
        if opening.pool or (layout.width == 2 and not layout.header and not opening.second.numeric):
            return opening  # ids with a point in them, as arXiv's have
        held = listing(layout.names[profile.column] for profile in unnumbered) or "none"
        raise layout.source.error(
            f"an edge list needs two columns of node ids, and of its columns only {held} could hold any. If this is "
            "an annotation, the network comes first. Else name the two with columns= (--columns)."
        )
    if len(unnumbered) == 2 or (all(side.numeric for side in unnumbered[2:]) and (is_short or numbers_only)):
        return _pair(unnumbered[0], unnumbered[1])
    kinds: list[Profile] = []
    for profile in unnumbered:
        if len(profile.values) > 1 and not any(same_ids([profile], [kind]) for kind in kinds):
            kinds.append(profile)
    if len(kinds) < 2:
        return _pair(unnumbered[0], unnumbered[1])
    first, second, *later = kinds
    competing = [
        kind for kind in later if not kind.numeric and len(kind.values) >= min(len(first.values), len(second.values))
    ]
    if not competing and not _is_key(first, kinds):
        return _pair(first, second)
    # A few kinds of link between two columns of ids, as in SIF.
    if (
        competing == later[:1]
        and not second.numeric
        and 4 * len(second.values) <= min(len(first.values), len(later[0].values))
    ):
        return _pair(first, later[0])
    raise _unclear(
        layout, [_pair(*sides) for sides in itertools.combinations([first, second, *(competing or later)], 2)]
    )


def _unclear(layout: Layout, pairs: list[Pair]) -> InputError:
    def spelled(column: int) -> str:
        name = layout.header[column] if layout.header else ""
        return name if name.isidentifier() and layout.names.count(name) == 1 else str(column + 1)

    def shown(pair: Pair) -> str:
        example = listing([pair.first.cells[0], pair.second.cells[0]])
        return f"\n  --columns {','.join(map(spelled, pair.columns))}  (first row: {example})"

    distinct = list({frozenset(pair.columns): pair for pair in pairs}.values())
    message = "several pairs of columns could hold the nodes. Choose one with columns=:"
    message += "".join(map(shown, distinct[:_MOST_SHOWN]))
    if not layout.header:
        message += '\nIf each row lists a node and its neighbours, pass format="adjacency" (--network-format).'
    return layout.source.error(message)


def _preferred(layout: Layout, same: list[Pair]) -> list[Pair]:
    """Of pairs that name the same edges: those whose ends meet, then words, then plain names, then symbols."""

    def rank(pair: Pair) -> tuple[bool, bool, bool, bool, int]:
        is_bare = pair.names is not None and pair.names.bare
        are_symbols = all(names_a_symbol(layout.names[column]) for column in pair.columns)
        return pair.numeric, pair.names is None, not is_bare, not are_symbols, min(pair.columns)

    meeting = [pair for pair in same if pair.pool] or same
    return sorted(meeting, key=rank)


def _aliases(layout: Layout, same: list[Pair], columns: list[Profile]) -> tuple[list[int], list[int]]:
    """The columns of each end: those of equal pairs, and others that follow one end alone."""
    ends = tuple({pair.sides[side].column for pair in same} for side in (0, 1))
    for profile in columns:
        if profile.column in ends[0] | ends[1] or _is_row_names(layout, profile):
            continue
        name = layout.names[profile.column]
        follows = [side for side in (0, 1) if same_ids([profile], [same[0].sides[side]])]
        # A number that follows an end may be its length or its degree, and a column without repeats follows anything.
        is_id = not profile.numeric or any(word in keyword(name) for word in ("entrez", "geneid"))
        if len(follows) == 1 and is_id and len(profile.values) > 1 and not profile.all_distinct:
            ends[follows[0]].add(profile.column)
    return sorted(ends[0]), sorted(ends[1])
