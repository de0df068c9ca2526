"""Which kind of answers a table holds, and its rows that are answers."""

from collections.abc import Sequence
from dataclasses import dataclass

from tropelab.errors import UserError, listing, quote
from tropelab.tables.arguments import Assignments, assignments, column_pairs, several
from tropelab.tables.formats.source import Source
from tropelab.tables.header import Header, NoHeader, Wanted, best_header, find_header
from tropelab.tables.ratings.choices import SIDES
from tropelab.tables.ratings.scale import Scale
from tropelab.tables.ratings.where import parse_conditions
from tropelab.tables.read import read_below
from tropelab.tables.table import Table
from tropelab.tables.text import fold

FURTHER = "further "  # Begins the name of a column that an option asks for.
OF_ALL = ("criterion", "passed_check", "exclusion_reason", "simulated")
RESPONSES = ("slider", "scale", "ranking")


@dataclass(frozen=True)
class Shape:
    name: str
    own: tuple[str, ...]
    optional: tuple[str, ...]

    @property
    def required(self) -> tuple[str, ...]:
        return ("participant", "item", *self.own)

    def wanted(self, mapped: dict[str, str]) -> Wanted:
        aliases = {"criterion": ["criterion", "criteria"]}
        return Wanted(self.required, (*self.optional, *OF_ALL), aliases, mapped)


RATINGS = Shape("ratings", ("system", "rating"), ("rank", "candidate", "rating_id"))
CHOICES = Shape("choices", (*SIDES, "choice"), tuple(f"{side} candidate" for side in SIDES))
RANKS = Shape("ranks", ("system", "rank"), ("candidate",))
TEXTS = Shape("texts", ("text",), ("context",))
COLUMNS = (*RATINGS.required, *RATINGS.optional, *OF_ALL, *CHOICES.own, *TEXTS.own)


@dataclass(frozen=True)
class Layout:
    """What the user says about a file of ratings."""

    columns: Sequence[Sequence[str]] = ()  # Pairs of our name and the file's heading.
    where: Sequence[str] = ()
    scale: Scale | None = None
    response: str = ""

    @classmethod
    def of(
        cls,
        column: Assignments = (),
        where: Assignments = (),
        scale: Sequence[float] | None = None,
        response: str | None = None,
    ) -> Layout:
        """From the options of those names."""
        ends = None if scale is None else Scale.between(several(scale))
        if (kind := fold(str(response or ""))) not in ("", *RESPONSES):
            raise UserError(
                f'the response is "slider", "scale" or "ranking", and not {quote(str(response))}; '
                "choices and texts are known by their columns"
            )
        return cls(column_pairs(column, COLUMNS), assignments(where), ends, kind)


def read_answers(source: Source, layout: Layout, further: Sequence[str]) -> tuple[Shape, Table]:
    """Several columns of ratings are named "rating", "rating 2" and so on."""
    mapped: dict[str, str] = {}
    for name, heading in layout.columns:
        if name == "rating" and name in mapped:
            name = f"rating {sum(each.startswith('rating ') for each in mapped) + 2}"
        if mapped.setdefault(name, heading) != heading:
            raise UserError(f"{name} is given two headings; only rating can have several")
    is_ranking = layout.response == "ranking"
    shape, header = _header(source, mapped, RANKS if is_ranking else RATINGS)
    allowed = (RANKS, CHOICES) if is_ranking else (RATINGS,)
    if (layout.response and shape not in allowed) or (layout.scale and shape is not RATINGS):
        raise UserError(
            f"{source.name} holds {shape.name}, so it takes neither that scale nor that response"
        )
    places, conditions = dict(header.places), parse_conditions(layout.where)
    if not all(name in places for name in CHOICES.optional):
        places = {name: at for name, at in places.items() if name not in CHOICES.optional}
    for each in conditions:
        places[f"where {each.column}"] = _place(source, header, each.column)
    for name in further:
        places |= _further(source, header, name, shape)
    table = read_below(source, header, places)
    for each in conditions:
        name = f"where {each.column}"
        table = each.apply(table, name, is_private=places[name] == places["participant"])
    return shape, table


def _header(source: Source, mapped: dict[str, str], usual: Shape) -> tuple[Shape, Header]:
    if usual is RANKS and "rating" in mapped:
        raise UserError("rankings have no rating; name their column as rank=HEADING")
    named = [each for each in (usual, CHOICES, TEXTS) if set(each.own) & set(mapped)]
    shape = named[0] if named else usual
    if stray := [name for each in named[1:] for name in each.own if name in mapped]:
        raise UserError(f"a table of {shape.name} has no column {listing(stray)}")
    try:
        return shape, find_header(source, shape.wanted(mapped))
    except NoHeader as error:
        problem = str(error)
    if not named:
        lacking = {
            each: best_header(source, each.wanted(mapped)).missing
            for each in (usual, CHOICES, TEXTS)
        }
        if len(lacking[CHOICES]) < len(lacking[usual]):
            return CHOICES, find_header(source, CHOICES.wanted(mapped))
        # A table with either of these is more likely to be ratings, beside the text that was rated.
        if not lacking[TEXTS] and set(usual.own) <= set(lacking[usual]):
            return TEXTS, find_header(source, TEXTS.wanted(mapped))
    raise UserError(
        f"{problem}. Name the file's own headings if they differ. The table needs one row for "
        "each answer, so one with a column for each item or system must be reshaped first. "
        'For a row with each system\'s rank, give the response "ranking"; best-worst answers need '
        "a row for every two systems, with first, second and choice"
    )


def _place(source: Source, header: Header, column: str) -> list[int]:
    if found := header.find([column]) or header.places.get(column):
        return found
    has = listing(header.cells, 12)
    raise UserError(f"{source.name} has no column {quote(column)}; it has {has}")


def _further(source: Source, header: Header, column: str, shape: Shape) -> dict[str, list[int]]:
    """In a table of choices, each side may have a column of its own."""
    if shape is TEXTS:
        raise UserError(f"{source.name} holds texts, which are only counted")
    sided = {f"{side} {FURTHER}{column}": header.find([f"{side}_{column}"]) for side in SIDES}
    if shape is CHOICES and all(sided.values()):
        return sided
    place = _place(source, header, column)
    for name, taken in header.places.items():
        if place == taken and name.partition(" ")[0] in shape.required:
            raise UserError(f"{quote(column)} is the {name}, which every analysis has already")
    return {FURTHER + column: place}
