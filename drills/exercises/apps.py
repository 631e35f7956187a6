from django.apps import AppConfig


class ExercisesConfig(AppConfig):
    name = "drills.exercises"

    def ready(self) -> None:
        from drills.changes.services.modelling import DRILL_RESULTS
        from drills.changes.services.planning import CHANGE_CREATED
        from drills.exercises.services.coverage import drill_results
        from drills.exercises.services.judging import judge_drill
        from drills.exercises.services.planning import open_drill
        from drills.exercises.services.reviews import remind_of_overdue_follow_ups
        from drills.exercises.slots import measured_record
        from drills.runbooks.services.lease import RUN_FINISHED
        from fabricops.server.duties import Duty, Lane, register_duties
        from fabricops.web.slots import fill_slot

        register_duties(Duty(remind_of_overdue_follow_ups, Lane.INWARD, 60))
        CHANGE_CREATED.register(open_drill)
        DRILL_RESULTS.register(drill_results)
        RUN_FINISHED.register(judge_drill)
        fill_slot("measured-record", "exercises/records.html", measured_record)
        fill_slot("drill-verdict", "exercises/verdict.html")
        fill_slot("drill-report", "exercises/report_button.html")
