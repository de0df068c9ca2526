"""A file of ratings to analyse, and how to read it."""

from typing import Any

from django import forms

from dashboard.forms.analysis import option_fields, read
from dashboard.forms.base import (
    TABLES,
    Form,
    encoding_field,
    heading_field,
    lines_of,
    text_area,
    uploaded,
)
from tropelab.errors import UserError
from tropelab.statistics.options import Options
from tropelab.tables.ratings.reader import choose_reference, read_ratings
from tropelab.tables.ratings.scale import Scale
from tropelab.tables.ratings.shapes import COLUMNS, Layout


class UploadForm(Form):
    file = forms.FileField(
        label="Ratings",
        widget=TABLES,
        help_text="A table with participant and item columns, and also system and rating; or "
        "first, second and choice; or text. It may have criterion, rank and passed_check.",
    )
    response = forms.ChoiceField(
        label="Kind of rating",
        choices={
            "": "Distances, as on a slider",
            "scale": "Ordered points of a scale",
            "ranking": "Ranks, with 1 as the best",
        },
        required=False,
        help_text="Choices and texts are known by their columns.",
    )
    reference = forms.CharField(
        label="Reference system",
        required=False,
        max_length=200,
        help_text="Empty: “baseline”, or else the first by name.",
    )
    low = forms.FloatField(label="Lowest possible rating", required=False)
    high = forms.FloatField(
        label="Highest possible rating",
        required=False,
        help_text="Both empty: 0 to 100, or the ratings' own range if none exceeds 10.",
    )

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.main, self.more = (
            list(self.fields),
            "Further questions, other headings, rows to keep, encoding",
        )
        self.fields |= option_fields()
        self.fields |= {name: heading_field(name) for name in COLUMNS}
        self.fields["rating"] = text_area(
            2,
            label=self.fields["rating"].label,
            required=False,
            max_length=5000,
            help_text="For several criteria, one a line.",
        )
        self.fields["where"] = text_area(
            2,
            label="Keep only the rows where",
            required=False,
            max_length=5000,
            help_text="One a line, such as AssignmentStatus=Approved or block!=practice.",
        )
        self.fields["encoding"] = encoding_field()

    def clean(self) -> dict[str, Any]:
        """Reads the file now, so that a bad cell is named beside the field."""
        given, self.asked = self.cleaned_data, read(self)
        if self.errors:
            return given
        self.source, at_fault = uploaded(given["file"], given["encoding"]), "high"
        try:
            self.layout = Layout(
                [(name, line) for name in COLUMNS for line in lines_of(given[name])],
                lines_of(given["where"]),
                _scale(given["low"], given["high"]),
                given["response"],
            )
            at_fault = "file"
            columns, _ = read_ratings(self.source, self.layout, Options().but(**self.asked).columns)
            at_fault = "reference"
            if "system" in columns:
                choose_reference(set(columns["system"]), given["reference"])
        except UserError as error:
            self.complain(at_fault, error)
        return given


def _scale(low: float | None, high: float | None) -> Scale | None:
    if low is None and high is None:
        return None
    if low is None or high is None:
        raise UserError("give both ends of the scale, or neither")
    return Scale(low, high)
