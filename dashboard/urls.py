from django.contrib.auth import views as auth
from django.urls import include, path

from dashboard.admin import site
from dashboard.interrupted import Login
from dashboard.views import (
    accounts,
    candidates,
    editing,
    launching,
    monitor,
    probes,
    results,
    studies,
)

study = [
    path("", studies.enter, name="study"),
    path("items/", editing.edit, {"tab": "content"}, name="content"),
    path("criteria/", editing.edit, {"tab": "criteria"}, name="criteria"),
    path("wording/", editing.edit, {"tab": "wording"}, name="wording"),
    path("rules/", editing.edit, {"tab": "rules"}, name="rules"),
    path("recruiting/", editing.edit, {"tab": "recruiting"}, name="recruiting"),
    path("candidates/", candidates.show, name="candidates"),
    path("candidates/generate/", candidates.generate, name="generate"),
    path("candidates/cancel/", candidates.cancel, name="cancel"),
    path("candidates/drop/", candidates.drop, name="drop"),
    path("plan/", launching.show, name="plan"),
    path("plan/size/", editing.edit, {"tab": "size"}, name="size"),
    path("plan/launch/", launching.launch_it, name="launch"),
    path("print/", launching.print_it, name="print"),
    path("monitor/", monitor.show, name="monitor"),
    path("monitor/status/", monitor.change_status, name="change_status"),
    path("monitor/enlarge/", monitor.enlarge_it, name="enlarge"),
    path("participants/", monitor.participants, name="participants"),
    path("participants/<int:number>/", monitor.participant, name="participant"),
    path("participants/<int:number>/decide/", monitor.decide_on, name="decide"),
    path("payments/", monitor.payments, name="payments"),
    path("payments/list/", monitor.payment_list, name="payment_list"),
    path("payments/erase/", monitor.erase_one, name="erase"),
    path("results/", results.show, name="results"),
    path("results/analyze/", results.analyze, name="analyze"),
    path("results/harvest/", results.harvest_it, name="harvest"),
    path("export/<slug:table>.<slug:kind>", results.export, name="export"),
    path("settings/", studies.settings, name="settings"),
    path("settings/invite/", studies.invite, name="invite"),
    path("settings/remove/", studies.remove, name="remove"),
    path("settings/copy/", studies.copy, name="copy"),
    path("settings/delete/", studies.delete, name="delete"),
    path("study-file.zip", studies.download, name="download"),
]

urlpatterns = [
    path("", studies.index, name="index"),
    path("new/", editing.create, name="create"),
    path("new/example/", editing.from_example, name="from_example"),
    path("studies/<slug:slug>/", include(study)),
    path("try/", probes.ask, name="try"),
    path("try/<int:id>/", probes.ask, name="probe"),
    path("uploads/", results.uploads, name="uploads"),
    path("reports/<int:id>/", results.report, name="report"),
    path("reports/<int:id>/report.zip", results.report_archive, name="report_archive"),
    path("reports/<int:id>/delete/", results.delete_report, name="delete_report"),
    path("login/", Login.as_view(), name="login"),
    path("logout/", auth.LogoutView.as_view(), name="logout"),
    path("password/", accounts.PasswordChange.as_view(), name="password"),
    path("setup/<slug:key>/", accounts.setup, name="setup"),
    path("admin/", site.urls),
]
