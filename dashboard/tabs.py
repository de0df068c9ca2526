"""A draft's editing tabs: which holds a key's field, and what they all show at a moment."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.urls import reverse

from dashboard.forms.analysis import PlanForm
from dashboard.forms.base import PartForm
from dashboard.forms.content import ContentForm
from dashboard.forms.criteria import CriteriaForm
from dashboard.forms.design import RecruitingForm, WordingForm
from dashboard.forms.merging import Basis, digest
from dashboard.forms.rules import RulesForm
from survey.design.packing import draft_of
from survey.models import Candidate, Study
from tropelab.errors import Message

TABS: dict[str, tuple[str, type[PartForm]]] = {
    "content": ("Items", ContentForm),
    "criteria": ("Criteria", CriteriaForm),
    "wording": ("Wording", WordingForm),
    "rules": ("Rules", RulesForm),
    "recruiting": ("Recruiting", RecruitingForm),
    "analysis": ("Analysis", PlanForm),
}


@dataclass(frozen=True)
class Place:
    name: str
    url: str


class Tabs:
    def __init__(self, study: Study, user: User) -> None:
        draft = draft_of(study)
        self.study = study
        self.forms = {tab: kind(draft, user) for tab, (_, kind) in TABS.items()}

    def place_of(self, problem: str) -> Place | None:
        """The field that a message is about, if it is about one."""
        part = Message.of(problem).key.replace(".", "__")
        for tab, form in self.forms.items():
            if part in form.parts():
                url = f"{reverse(tab, args=[self.study.slug])}#id_{part}"
                return Place(f"{TABS[tab][0]}: {form.label(part)}", url)
        return None

    def basis(self) -> Basis:
        return {digest(name): hash for name, hash in self._hashes().items()}

    def changed_since(self, basis: Basis) -> list[str]:
        hashes = self._hashes().items()
        return [name for name, hash in hashes if basis.get(digest(name), hash) != hash]

    def _hashes(self) -> dict[str, str]:
        """Everything that a launch would freeze, under names that a researcher knows."""
        hashes: dict[str, list[str]] = {}
        for tab, form in self.forms.items():
            for part, hash in form.basis().items():
                hashes.setdefault(f"{TABS[tab][0]}: {form.label(part)}", []).append(hash)
        dropped = self.study.items.exclude(dropped="").values_list("text")
        made = Candidate.objects.filter(system__study=self.study, system__options__isnull=False)
        words = made.values_list("item__text", "system__name", "rank", "text")
        return {name: digest(found) for name, found in hashes.items()} | {
            "Candidates: the dropped items": digest(sorted(dropped)),
            "Candidates: the generated ones": digest(sorted(words)),
        }
