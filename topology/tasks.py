from fabricops.celery import app
from topology.services import analysis, answers, history, insights, source_reads, sources


@app.task(name=analysis.TASK)
def sweep_part(pk: int) -> None:
    analysis.sweep_part(pk)


@app.task(name=insights.TASK)
def find_insights(pk: int) -> None:
    insights.find_insights(pk)


@app.task(name=answers.TASK)
def work_out(key: str) -> None:
    answers.work_out(key)


@app.task(name=sources.TASK)
def read_source(pk: int) -> None:
    source_reads.read_source(pk)


@app.task(name=history.TASK)
def work_out_step(pk: int) -> None:
    history.work_out_step(pk)
