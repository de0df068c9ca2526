"""What a worker does with a metaphor that a researcher tries."""

from dataclasses import asdict

from tropelab.errors import Message, UserError
from tropelab.modelruns.assets import remote_options
from tropelab.modelruns.interpreters.interpret import Reading, interpret
from tropelab.modelruns.loaded import model_for
from tropelab.modelruns.models import Probe
from tropelab.tables.items import ItemRow

TOP = 8


def read_probe(probe: Probe) -> None:
    readings = []
    for name in probe.model_names:
        try:
            model = model_for(remote_options({"model": name}), {}, {})
            (reading,) = interpret(model, [ItemRow(probe.phrase)], TOP)
            unit = "probability" if model.probabilistic else "cosine"
        except UserError as error:
            reading, unit = Reading(probe.phrase, problem=Message.of(error).on_page), ""
        readings.append({"model": name, "unit": unit, **asdict(reading)})
        Probe.objects.filter(id=probe.id).update(readings=readings)  # Each shows as it comes.
    probe.finish()
