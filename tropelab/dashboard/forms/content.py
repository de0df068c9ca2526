"""A study's items and systems."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django import forms

from tropelab.dashboard.forms.base import (
    TABLES,
    PartForm,
    encoding_field,
    heading_field,
    text_area,
    uploaded,
)
from tropelab.errors import UserError
from tropelab.modelruns.assets import remote_options
from tropelab.modelruns.interpreters.options import GPT2
from tropelab.survey.design import Design
from tropelab.survey.studyfile import Draft, inconsistency, shared_out
from tropelab.tables import candidates as outputs
from tropelab.tables import items as listed
from tropelab.tables.candidates import CandidateRow
from tropelab.tables.items import ItemRow
from tropelab.tables.source import Source
from tropelab.tables.table import Table
from tropelab.tables.text import fold

MODELS = {
    "l1": "l1: the pragmatic listener over word vectors",
    "baseline": "baseline: the nearest adjectives",
    "lm": "lm: a language model's own reading",
    "typicality": "typicality: the pragmatic listener over a language model",
    "joint": "joint: l1 with a language model's prior",
}
# A setting goes only to the models that read it, so that the others keep their candidates.
READS = {"l1": ["vectors"], "baseline": ["vectors"], "lm": ["lm"], "typicality": ["lm"]}
USUAL_ITEMS = Design.model_fields["items_per_participant"].default
COLUMNS = dict.fromkeys([*outputs.COLUMNS, *listed.COLUMNS])
ASSET_HELP = "A Hugging Face model such as openai-community/gpt2, or a name in the asset folder."


class ContentForm(PartForm):
    main = ("title", "pasted", "item_file", "models", "candidate_file", "keep")
    more = "Model settings, and other headings or encodings"

    title = forms.CharField(help_text="Participants see it.")
    pasted = text_area(
        8,
        label="Items",
        required=False,
        help_text="One a line, such as “fiery temper” or “Time is a thief”.",
    )
    item_file = forms.FileField(
        label="Or upload them",
        required=False,
        widget=TABLES,
        help_text="A list, or a table with an item column and optionally target and source.",
    )
    models = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple, required=False)
    candidate_file = forms.FileField(
        label="Candidates made elsewhere",
        required=False,
        widget=TABLES,
        help_text="A table with item, system and candidate columns, and optionally rank.",
    )
    keep = forms.BooleanField(
        label="Keep the earlier uploads of other systems, for the items that stay",
        required=False,
        initial=True,
    )
    candidates_per_system = forms.IntegerField(
        min_value=1,
        label="Candidates from each system",
        help_text="Uploaded ones beyond this are not kept.",
    )
    vectors = forms.CharField(
        label="Word vectors", required=False, help_text=f"{ASSET_HELP} “glove” is the 2019 paper's."
    )
    lm = forms.CharField(label="Language model", required=False, help_text=ASSET_HELP)
    lexicon = forms.CharField(
        required=False,
        help_text="A table of adjectives in the asset folder, in place of the default.",
    )
    encoding = encoding_field()

    def __init__(self, file: dict[str, Any], earlier: Draft | None, data: Any, files: Any) -> None:
        super().__init__(file, data, files)
        self.items = earlier.items if earlier else []
        self.candidates = earlier.candidates if earlier else []
        self.notes: list[str] = []
        self.fields |= {f"columns__{name}": heading_field(name) for name in COLUMNS}
        own = {name: name for name in file["systems"]}
        self.offer("models", own | MODELS)
        self.initial = {**self.initial, "models": list(own) if earlier else ["l1", "baseline"]}
        for name, default in (("vectors", GPT2), ("lm", GPT2), ("lexicon", "the default")):
            self.fields[name].widget.attrs["placeholder"] = "as before" if own else default
        if (
            all(item == ItemRow(" ".join(item.text.split())) for item in self.items)
            and len(self.items) < 5000
        ):
            self.initial["pasted"] = "\n".join(item.text for item in self.items)
        else:
            self.fields[
                "pasted"
            ].help_text = f"Leave this empty to keep the {len(self.items):,} items."
        if not self.candidates:
            del self.fields["keep"]

    def draft(self) -> Draft | None:
        if not self.is_valid():
            return None
        given = dict(self.cleaned_data)
        items, candidates = self._tables(given)
        assets = {key: given[key] for key in ("vectors", "lm", "lexicon") if given[key]}
        for key, name in assets.items():
            self._trying(key, remote_options, {"model": "l1", key: name})
        if self.errors:
            return None
        systems = {}
        for name in given["models"]:
            options = self.file["systems"].get(name) or remote_options({"model": name})
            used = ("lexicon", *READS.get(options["model"], assets))
            systems[name] = options | {key: assets[key] for key in assets if key in used}
        if not (systems or candidates):
            self.complain("models", "choose a model, or upload candidates")
            return None
        changes = {key: given[key] for key in ("title", "candidates_per_system")}
        if self.file["reference"] not in {*systems, *(row.system for row in candidates)}:
            changes["reference"] = None
        each = self.file["items_per_participant"]
        if each == len(self.items):  # It was all that there were, so it may grow with them.
            each = max(each, USUAL_ITEMS)
        changes["items_per_participant"] = min(each, len(items))
        if not (file := self.checked(self.file | changes | {"systems": systems})):
            return None
        if problem := inconsistency(draft := Draft(file, items, candidates, self.notes)):
            self.complain("", problem)
        return None if self.errors else draft

    def _trying(self, name: str, read: Callable, *arguments: Any) -> Any:
        try:
            return read(*arguments)
        except UserError as error:
            self.complain(name, error)
        return None

    def _tables(self, given: dict[str, Any]) -> tuple[list[ItemRow], list[CandidateRow]]:
        item_file, candidate_file = (
            given[name] and uploaded(given[name], given["encoding"])
            for name in ("item_file", "candidate_file")
        )
        columns = {name: heading for name in COLUMNS if (heading := given[f"columns__{name}"])}
        headings = self._trying("", shared_out, columns, item_file, candidate_file)
        if headings is None:
            return [], []
        upload = candidate_file and self._trying(
            "candidate_file", outputs.candidate_table, candidate_file, headings[1]
        )
        if self.errors:
            return [], []
        if item_file:
            items = self._trying("item_file", self._read_items, item_file, headings[0])
        else:
            items = self._trying("pasted", self._other_items, given["pasted"], upload)
        return items, items and self._trying(
            "candidate_file", self._candidates, given, upload, items
        )

    def _read_items(self, source: Source, headings: dict[str, str]) -> list[ItemRow]:
        table = listed.item_table(source, headings)
        listed.refuse_repeats(table)
        self.notes += table.named_notes()
        return listed.items_of(table)

    def _other_items(self, pasted: str, upload: Table | None) -> list[ItemRow]:
        if pasted and pasted.replace("\r\n", "\n") != self.initial.get("pasted"):
            return self._read_items(Source("The list", pasted.encode()), {})
        if upload and not self.items:
            return outputs.items_in(upload)
        if not self.items:
            raise UserError("paste some items, or upload a file")
        return self.items

    def _candidates(
        self, given: dict[str, Any], upload: Table | None, items: list[ItemRow]
    ) -> list[CandidateRow]:
        most = given["candidates_per_system"]
        new, notes = outputs.best_candidates(upload, items, most) if upload else ([], [])
        self.notes += notes
        texts = {fold(item.text): item.text for item in items}
        replaced = {fold(row.system) for row in new}
        kept, counts = [], Counter[tuple[str, str]]()
        for row in self.candidates if given.get("keep") else ():
            counts[row.item, row.system] += 1
            is_wanted = fold(row.item) in texts and counts[row.item, row.system] <= most
            if is_wanted and fold(row.system) not in replaced:
                kept.append(row._replace(item=texts[fold(row.item)]))
        return kept + new
