from django.urls import path

from fabricops.server import views

urlpatterns = [
    path("restore/", views.restore, name="restore"),
    path("restore/confirm/", views.confirm_restore, name="restore-confirm"),
]
