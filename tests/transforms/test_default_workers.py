import pytest

from beam_xel.transforms import processes


@pytest.mark.parametrize(("gigabytes", "workers"), [(1, 1), (8, 4), (128, 16)])
def test_sixteen_cores_get_as_many_workers_as_memory_holds(monkeypatch, gigabytes, workers):
    sizes = {"SC_PHYS_PAGES": gigabytes << 18, "SC_PAGE_SIZE": 4096}
    monkeypatch.setattr(processes, "cores", lambda: 16)
    monkeypatch.setattr(processes.os, "sysconf", sizes.get)
    assert processes.default_workers() == workers
