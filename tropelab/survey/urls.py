from django.urls import path

from tropelab.survey import views

urlpatterns = [
    path("<slug:slug>/", views.consent, name="consent"),
    path("<slug:slug>/v/<slug:token>/", views.visit, name="visit"),
]
