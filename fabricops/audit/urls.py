from django.urls import path

from fabricops.audit import views

urlpatterns = [
    path("events/", views.events, name="events"),
    path("events/check/", views.check, name="events-check"),
]
