from django.urls import path
from rest_framework.routers import SimpleRouter

from drills.overview.api.dashboards import DashboardViewSet, PanelQueryViewSet
from drills.overview.api.home import HomeView, SearchView

router = SimpleRouter()
router.register("dashboards", DashboardViewSet, basename="dashboard")
router.register("panel-queries", PanelQueryViewSet)
urlpatterns = [
    path("home/", HomeView.as_view(), name="home"),
    path("search/", SearchView.as_view(), name="search"),
    *router.urls,
]
