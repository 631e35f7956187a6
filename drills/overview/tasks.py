from drills.overview.services import load
from fabricops.celery import app


@app.task(name=load.TASK)
def read_load(pk: int) -> None:
    load.read_load(pk)
