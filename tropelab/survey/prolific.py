"""Compares our visits with Prolific's submissions. It only ever reads from Prolific."""

import time
from collections import Counter
from dataclasses import dataclass
from itertools import count

import httpx
from django.conf import settings
from pydantic import BaseModel, ValidationError

from tropelab.errors import UserError
from tropelab.survey.assignment import release
from tropelab.survey.control import launched
from tropelab.survey.models import Study, Visit

PAGE_SIZE = 100
ATTEMPTS = 4
LONGEST_PAUSE_SECONDS = 10
GONE = {"RETURNED", "TIMED-OUT"}
SUBMITTED = {"AWAITING REVIEW", "APPROVED"}


class Submission(BaseModel):
    id: str
    participant_id: str
    status: str  # Not an enum: statuses that the specification lacks do occur.


class Listing(BaseModel):
    results: list[Submission]


@dataclass(frozen=True)
class Synced:
    submissions: int
    freed: int
    mismatches: list[tuple[str, str]]  # A Prolific ID, and what does not match.


def sync(study: Study, token: str, prolific_study: str = "") -> Synced:
    if study.design.recruiter.name != "prolific":
        raise UserError(f"{study} does not recruit on Prolific")
    if not (token := token.strip()):
        raise UserError("an API token from your Prolific account is needed")
    if not (token.isascii() and token.isprintable()):
        raise UserError("the Prolific token holds characters that no token has")
    # Only visits from before the download can be judged by it.
    last = Study.objects.get(id=study.id).arrivals
    submissions = download(token, prolific_study or _study_id(study))
    statuses = {each.participant_id: each.status for each in submissions}  # The latest stands.
    with launched(study) as study:
        visits = {visit.identity: visit for visit in study.visits.filter(number__lte=last)}
        held = (visit for visit in visits.values() if visit.place == Visit.Place.HELD)
        gone = [visit for visit in held if statuses.get(visit.identity) in GONE]
        release(study, gone)
    found = (
        (who, _mismatch(statuses.get(who), visits.get(who))) for who in sorted({*statuses, *visits})
    )
    return Synced(len(submissions), len(gone), [(who, what) for who, what in found if what])


def _study_id(study: Study) -> str:
    referrals = study.visits.values_list("referral", flat=True)
    seen = Counter(referral["STUDY_ID"] for referral in referrals if "STUDY_ID" in referral)
    if not seen:
        raise UserError("no participant has brought Prolific's study ID yet; give it yourself")
    return seen.most_common(1)[0][0]


def _mismatch(status: str | None, visit: Visit | None) -> str:
    finished = visit is not None and visit.finished_at is not None
    if status is None:
        return "came to us, but Prolific has no submission"
    if status in SUBMITTED and not finished:
        return f"is {status} on Prolific, but " + ("did not finish here" if visit else "never came")
    if status not in SUBMITTED and finished:
        return f"finished here, but is {status} on Prolific"
    return ""


def download(token: str, study_id: str) -> list[Submission]:
    """Every page. The API promises no next link, and may give fewer rows than we ask for."""
    found: dict[str, Submission] = {}
    headers, fullest = {"Authorization": f"Token {token}"}, 0
    with httpx.Client(base_url=settings.PROLIFIC_API, headers=headers, timeout=30) as client:
        for page in count(1):
            query = {"study": study_id, "ordering": "started_at", "page_size": str(PAGE_SIZE)}
            response = _get(client, query | {"page": str(page)})
            if response.status_code == 404 and page > 1:  # Past the last page.
                break
            rows, known = _rows(response), len(found)
            found |= {row.id: row for row in rows}
            if len(found) == known or len(rows) < fullest:
                break
            fullest = len(rows)
    return list(found.values())


def _get(client: httpx.Client, query: dict[str, str]) -> httpx.Response:
    for attempt in range(ATTEMPTS):
        try:
            response = client.get("submissions/", params=query)
        except httpx.RequestError as error:
            raise UserError(f"Prolific cannot be reached: {error}") from error
        if not (response.status_code == 429 or response.is_server_error) or attempt + 1 == ATTEMPTS:
            break
        asked = response.headers.get("Retry-After", "")
        time.sleep(min(int(asked) if asked.isdecimal() else 2**attempt, LONGEST_PAUSE_SECONDS))
    return response


def _rows(response: httpx.Response) -> list[Submission]:
    if response.status_code in (401, 403):
        raise UserError("Prolific refused the token, or it has no right to this study")
    if not response.is_success:
        raise UserError(f"Prolific answered {response.status_code}: {response.text[:300]}")
    try:
        return Listing.model_validate_json(response.content).results
    except ValidationError as error:
        raise UserError("Prolific's answer is not a list of submissions") from error
