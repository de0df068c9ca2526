"""What a worker does with a metaphor that a researcher tries."""

from dataclasses import asdict

from modelruns.memory import model_for
from modelruns.models import Probe
from tropelab.errors import Message, UserError
from tropelab.systems.base import Reading
from tropelab.systems.options import starting_options
from tropelab.tables.items import ItemRow

TOP = 8


def read_probe(probe: Probe) -> None:
    readings = []
    for name in probe.model_names:
        try:
            model = model_for(starting_options(name), {}, {})
            (reading,) = model.propose([ItemRow(probe.phrase)], TOP)
            unit = model.unit
        except UserError as error:
            reading, unit = Reading(probe.phrase, problem=Message.of(error).on_page), ""
        readings.append({"model": name, "unit": unit, **asdict(reading)})
        Probe.objects.filter(id=probe.id).update(readings=readings)  # Each shows as it comes.
    probe.finish()
