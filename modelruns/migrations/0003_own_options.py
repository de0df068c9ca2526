from typing import Any

from django.db import migrations, models

VECTORS = {"lexicon", "vectors", "projections"}
L1 = VECTORS | {"sigma1", "sigma2", "utterances"}
PROMPT = {"lexicon", "lm", "prompt", "full_stop"}
FEATURES = PROMPT | {"noun_prompt", "adjective_prompt"}
WEIGHTS = {"reading_weight", "commonness_weight", "similarity_weight", "source_weight"}
OWN = {
    "baseline": VECTORS,
    "l1": L1,
    "lm": FEATURES,
    "typicality": FEATURES | {"rationality"},
    "joint": L1 | PROMPT | WEIGHTS,
    "discrete": {"states"},
}


def narrow(apps: Any, schema_editor: Any) -> None:
    """Every system had every model's options. It keeps its own, which are all that it read."""
    for system in apps.get_model("survey", "System").objects.filter(options__isnull=False):
        model = system.options["model"]
        system.options = _own(model, system.options)
        system.provenance = _versioned(model, system.provenance)
        system.save(update_fields=["options", "provenance"])
    for run in apps.get_model("modelruns", "Run").objects.select_related("system"):
        model = run.system.options["model"]
        run.file_hashes = _own(model, run.file_hashes)
        run.provenance = _versioned(model, run.provenance)
        run.save(update_fields=["file_hashes", "provenance"])


def _own(model: str, by_option: dict) -> dict:
    kept = {"model", "encoding", *OWN.get(model, by_option)}
    return {key: value for key, value in by_option.items() if key in kept}


def _versioned(model: str, provenance: dict) -> dict:
    if not provenance:
        return provenance
    changes = {"version": 1, "file_hashes": _own(model, provenance.get("file_hashes", {}))}
    if "made_with" in provenance:
        options, count = provenance["made_with"]
        changes["made_with"] = [_own(options["model"], options), count]
    return provenance | changes


class Migration(migrations.Migration):
    dependencies = [("modelruns", "0002_replacements")]

    operations = [
        migrations.RemoveField(model_name="run", name="code_version"),
        migrations.AddField(
            model_name="run",
            name="version",
            field=models.PositiveIntegerField(default=1, help_text="Of the system's answers."),
        ),
        migrations.RunPython(narrow),
    ]
