from django.urls import path

from survey.taking import preview, views

urlpatterns = [
    path("<slug:slug>/", views.consent, name="consent"),
    path("<slug:slug>/v/<slug:token>/", views.visit, name="visit"),
    path("<slug:slug>/preview/<slug:key>/", preview.preview, name="preview"),
]
