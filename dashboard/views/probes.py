"""Trying one metaphor."""

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from dashboard.access import Request
from dashboard.forms.probes import ProbeForm
from modelruns.models import Probe
from tropelab.site.jobs.dispatch import send, workers_on

KEPT = 20


def ask(request: Request, id: int | None = None) -> HttpResponse:
    own = Probe.objects.filter(owner=request.user)
    probe = get_object_or_404(own, id=id) if id is not None else None
    initial = {"phrase": probe.phrase, "models": probe.model_names} if probe else {}
    form = ProbeForm(request.POST or None, initial=initial)
    if form.is_valid():
        given = form.cleaned_data
        probe = own.create(owner=request.user, phrase=given["phrase"], model_names=given["models"])
        own.filter(id__in=list(own.order_by("-id").values_list("id", flat=True)[KEPT:])).delete()
        send([probe])
        return redirect("probe", probe.id)
    context = {"form": form, "probe": probe, "has_worker": workers_on(Probe.QUEUE)}
    return render(request, "dashboard/try.html", context)
