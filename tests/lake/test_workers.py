from dpe_spark.lake import workers


def test_memory_is_given_back_only_when_no_task_follows(monkeypatch):
    released = []
    monkeypatch.setattr(workers, "_settle_imports", lambda _: None)
    monkeypatch.setattr(workers, "_release_memory", lambda: released.append(True))
    monkeypatch.setattr(workers, "_IDLE_SECONDS", 60)
    with workers.in_task():
        pass
    (waiting,) = workers._timers
    monkeypatch.setattr(workers, "_IDLE_SECONDS", 0)
    with workers.in_task():
        waiting.join()
        assert not released
    workers._timers.pop().join()
    assert released == [True]
