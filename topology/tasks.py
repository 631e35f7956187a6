from fabricops.celery import app
from topology.services import analysis, answers, insights, netbox


@app.task(name=analysis.TASK)
def sweep_part(pk: int) -> None:
    analysis.sweep_part(pk)


@app.task(name=insights.TASK)
def find_insights(pk: int) -> None:
    insights.find_insights(pk)


@app.task(name=answers.TASK)
def work_out(key: str) -> None:
    answers.work_out(key)


@app.task(name=netbox.TASK)
def read_netbox(pk: int) -> None:
    netbox.read_source(pk)
