"""Where the ratings came from: the methods paragraph, the flow of participants, the provenance."""

from importlib.metadata import version

from tropelab.analysis.dataset import Dataset
from tropelab.analysis.results import Results
from tropelab.analysis.stats.analyses import included
from tropelab.errors import listing
from tropelab.tables.ratings import UNFINISHED


def flow(data: Dataset) -> list[list[str]]:
    people = data.ratings.drop_duplicates("participant")["exclusion_reason"].astype(str)
    reasons = people[people != ""].value_counts().to_dict()
    rows = [("Gave ratings", len(people))]
    surplus = []
    if study := data.study:
        erased = study.arrivals - study.visits.count()
        rows = [("Consented", study.arrivals), *[("Erased on request", erased)] * bool(erased)]
        reasons[UNFINISHED] = study.arrivals - erased - int((people != UNFINISHED).sum())
        if count := study.visits.filter(surplus=True).count():
            surplus = [("Of those, finished when their place was gone", count)]
    rows += [(f"Left out: {reason}", count) for reason, count in reasons.items() if count]
    rows += [("In the main analysis", int((people == "").sum())), *surplus]
    return [["Participants", "Number"], *([name, f"{count:,}"] for name, count in rows)]


def paragraph(results: Results) -> str:
    data, main = results.data, results.main
    ratings = included(data.ratings)
    systems = sorted(ratings["system"].unique())
    raters = ratings.groupby("item", observed=True)["participant"].nunique()
    span = " to ".join(map(str, sorted({raters.min(), raters.max()})))
    left_out = [
        f"{n} ({name.removeprefix('Left out: ')})" for name, n in flow(data) if "Left out" in name
    ]
    sentences = ["These ratings are SIMULATED; no person gave them."] * data.simulated
    if data.study:
        sentences += _procedure(data)
    if left_out:
        sentences.append(f"The numbers of participants left out were {', '.join(left_out)}.")
    sentences += [
        f"We analysed {main.ratings:,} ratings of {len(systems)} systems "
        f"({listing(systems, 6)}) by {main.participants:,} participants on {main.items:,} items, "
        f"with {span} raters an item.",
        f"We fitted the linear mixed-effects model {main.formula} by REML, with {data.reference} "
        "as the reference, and tested differences with Satterthwaite degrees of freedom.",
    ]
    if len(systems) > 2:
        pairs = len(main.contrasts)
        sentences.append(f"P-values were adjusted over all {pairs} pairs by Holm's method.")
    if main.contrasts[0].p_robust_holm is not None:
        sentences.append("A difference counted as clear only if a cluster-robust test agreed.")
    if ratings["rating_id"].duplicated().any():
        sentences.append(
            "A candidate that several systems proposed was rated once and counted for each."
        )
    sentences += [*main.fallbacks, *["The fit was singular."] * main.singular]
    sentences += [f"Departure from the plan: {departure}." for departure in data.departures]
    sentences += ["Data collection had not ended."] * data.collecting
    sentences.append(
        f"The software was Tropelab {version('tropelab')} with mixedlm {version('mixedlm')}."
    )
    return " ".join(sentences)


def _procedure(data: Dataset) -> list[str]:
    from tropelab.survey.exclusions import stated_rules
    from tropelab.survey.script import launched_script

    assert data.study
    script = launched_script(data.study.id)
    design, words = script.design, script.design.wording
    origin = "" if data.simulated else f" through {design.recruiter.label}"
    return [
        f"We recruited {data.study.arrivals:,} participants{origin}.",
        f"Each was given {design.items_per_participant} of {len(script.items):,} items, those "
        f"with the fewest raters so far, and saw up to {design.candidates_per_system} candidates "
        "from each system, unlabelled, with items and candidates in random order.",
        f"They answered “{words.question}” on sliders that started unset and ran from 0 "
        f"(“{words.low}”) to 100 (“{words.high}”).",
        f"By rules fixed at launch, we left out those who {', or '.join(stated_rules(script))}.",
    ]


def provenance(data: Dataset, data_hash: str) -> list[list[str]]:
    rows = [["What", "Value"]]
    if study := data.study:
        rows += [["Study", study.slug], ["Plan frozen", f"{study.launched_at:%Y-%m-%d %H:%M} UTC"]]
        for system in study.systems.all():
            facts = (f"{key} = {value}" for key, value in sorted(system.provenance.items()))
            rows.append([f"System {system}", "; ".join(facts) or "made elsewhere"])
        rows += [[f"{event.at:%Y-%m-%d %H:%M}", event.text] for event in study.events.all()]
    else:
        rows.append(["File", f"{data.title}, SHA-256 {data.file_hash}"])
    rows.append(["ratings.csv", f"SHA-256 {data_hash}"])
    software = ", ".join(
        f"{name} {version(name)}" for name in ("tropelab", "mixedlm", "statsmodels")
    )
    return [*rows, ["Software", software]]
