"""A study's items and systems."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from django import forms

from tropelab.dashboard.forms.base import TABLES, PartForm, text_area, uploaded
from tropelab.errors import UserError
from tropelab.modelruns.assets import remote_options
from tropelab.modelruns.interpreters.options import GPT2
from tropelab.survey.studyfile import CandidateRow, Draft, inconsistency, items_in, read_candidates
from tropelab.tables.items import ItemRow, read_items
from tropelab.tables.source import Source

MODELS = {
    "l1": "l1: the pragmatic listener over word vectors",
    "baseline": "baseline: the nearest adjectives",
    "lm": "lm: a language model's own reading",
    "typicality": "typicality: the pragmatic listener over a language model",
    "joint": "joint: l1 with a language model's prior",
}
ASSET_HELP = "A Hugging Face model such as openai-community/gpt2, or a name in the asset folder."


class ContentForm(PartForm):
    main = ("title", "pasted", "item_file", "models", "candidate_file", "keep")
    more = "Model settings"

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
        label="Keep the candidates uploaded earlier", required=False, initial=True
    )
    candidates_per_system = forms.IntegerField(min_value=1, label="Candidates from each system")
    vectors = forms.CharField(
        label="Word vectors", required=False, help_text=f"{ASSET_HELP} “glove” is the 2019 paper's."
    )
    lm = forms.CharField(label="Language model", required=False, help_text=ASSET_HELP)
    lexicon = forms.CharField(
        required=False,
        help_text="A table of adjectives in the asset folder, in place of the default.",
    )

    def __init__(self, file: dict[str, Any], earlier: Draft | None, data: Any, files: Any) -> None:
        super().__init__(file, data, files)
        self.items = earlier.items if earlier else []
        self.candidates = earlier.candidates if earlier else []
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
        upload = given["candidate_file"] and uploaded(given["candidate_file"])
        items = self._trying(
            "item_file" if given["item_file"] else "pasted", self._items, given, upload
        )
        candidates = items and self._trying(
            "candidate_file", self._candidates, given, upload, items
        )
        assets = {key: given[key] for key in ("vectors", "lm", "lexicon") if given[key]}
        for key, name in assets.items():
            self._trying(key, remote_options, {"model": "l1", key: name})
        if self.errors:
            return None
        earlier = self.file["systems"]
        systems = {
            name: (earlier.get(name) or remote_options({"model": name})) | assets
            for name in given["models"]
        }
        if not (systems or candidates):
            self.complain("models", "choose a model, or upload candidates")
            return None
        changes = {key: given[key] for key in ("title", "candidates_per_system")}
        if self.file["reference"] not in {*systems, *(row.system for row in candidates)}:
            changes["reference"] = None
        changes["items_per_participant"] = min(self.file["items_per_participant"], len(items))
        if not (file := self.checked(self.file | changes | {"systems": systems})):
            return None
        if problem := inconsistency(draft := Draft(file, items, candidates)):
            self.complain("", problem)
        return None if self.errors else draft

    def _trying(self, name: str, read: Callable, *arguments: Any) -> Any:
        try:
            return read(*arguments)
        except UserError as error:
            self.complain(name, error)
        return None

    def _items(self, given: dict[str, Any], upload: Source | None) -> list[ItemRow]:
        if given["item_file"]:
            return read_items(uploaded(given["item_file"]), distinct=True)
        if given["pasted"] and "pasted" in self.changed_data:
            return read_items(Source("The list", given["pasted"].encode()), distinct=True)
        if not (self.items or upload):
            raise UserError("paste some items, or upload a file")
        return items_in(upload) if upload and not given["pasted"] else self.items

    def _candidates(
        self, given: dict[str, Any], upload: Source | None, items: list[ItemRow]
    ) -> list[CandidateRow]:
        if upload:
            return read_candidates(upload, items, given["candidates_per_system"])
        texts, counts = {item.text for item in items}, Counter[tuple[str, str]]()
        kept = []
        for row in self.candidates if given.get("keep") else ():
            counts[row.item, row.system] += 1
            if row.item in texts and counts[row.item, row.system] <= given["candidates_per_system"]:
                kept.append(row)
        return kept
