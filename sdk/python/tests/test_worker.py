import signal
import threading
from typing import Any

import pytest

import andon
from andon import models
from conftest import Shop


def runs(shop: Shop) -> list[models.Run]:
    return list(shop.owner.list_runs(models.RunFilter(factory=shop.name, kind=[models.RunKind.WORKER])))


def test_jobs_run_side_by_side_and_a_drain_finishes_them(shop: Shop) -> None:
    shop.order("a", "b", "c")
    both = threading.Barrier(2, action=lambda: worker.drain())

    def handle(job: andon.Job) -> dict[str, str]:
        both.wait()
        return {"title": job.card.title}

    worker = shop.worker.worker(handle, factory=shop.name, queue="clerks", concurrency=2)
    worker.run()
    assert sorted(run.status for run in runs(shop)) == ["COMPLETED", "COMPLETED", "QUEUED"]


def test_sigterm_drains(shop: Shop) -> None:
    shop.order("a")
    worker = shop.worker.worker(lambda _: signal.raise_signal(signal.SIGTERM), factory=shop.name, queue="clerks")
    worker.run()
    assert [run.status for run in runs(shop)] == ["COMPLETED"]
    assert signal.getsignal(signal.SIGTERM) == signal.SIG_DFL


@pytest.mark.parametrize("result", ["text", {"a": object()}, {"a": "x" * 3_000_000}, andon.Failure("")], ids=range(4))
def test_a_result_that_cannot_be_taken_fails_the_run(shop: Shop, result: Any) -> None:
    def handle(_: andon.Job) -> Any:
        worker.drain()
        if isinstance(result, Exception):
            raise result
        return result

    shop.order("a")
    worker = shop.worker.worker(handle, factory=shop.name, queue="clerks")
    worker.run()
    assert runs(shop)[0].failure_code == "INVALID_OUTPUT"


def test_a_flood_of_output_keeps_its_end_and_marks_the_gap(shop: Shop) -> None:
    def handle(job: andon.Job) -> None:
        worker.drain()
        job.log("".join(f"{n:099}\n" for n in range(12_000)))
        job.log("the end")

    shop.order("a")
    worker = shop.worker.worker(handle, factory=shop.name, queue="clerks", heartbeat=3600)
    worker.run()
    log = shop.owner.query("query($id: ID!) {run(id: $id) {log {text}}}", {"id": runs(shop)[0].id})["run"]["log"][
        "text"
    ]
    assert "lines left out" in log
    assert log.endswith(f"{11_999:099}\nthe end\n")


def test_a_queue_that_no_station_names_is_refused(shop: Shop) -> None:
    with pytest.raises(andon.AndonError, match="clerkz"):
        shop.worker.worker(lambda _: None, factory=shop.name, queue="clerkz", concurrency=2).run()
