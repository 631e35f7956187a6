from django.urls import path

from drills.exercises import views

urlpatterns = [
    path("drills/", views.drill_list, name="drills"),
    path("drills/new/", views.new_drill, name="drill-new"),
    path("drills/<int:pk>/", views.report, name="drill"),
    path("drills/<int:pk>/chart/", views.chart, name="drill-chart"),
    path("drills/<int:pk>/samples/", views.samples, name="drill-samples"),
    path("drills/<int:pk>/trace/", views.upload_trace, name="drill-trace"),
    path("drills/<int:pk>/review/", views.review, name="drill-review"),
    path("drills/<int:pk>/actions/new/", views.add_follow_up, name="follow-up-new"),
    path("actions/<int:pk>/edit/", views.edit_follow_up, name="follow-up-edit"),
    path("actions/<int:pk>/done/", views.finish_follow_up, name="follow-up-finish"),
    path("fabrics/<int:pk>/coverage/", views.coverage, name="coverage"),
]
