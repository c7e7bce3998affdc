"""Progress where standard error is a log."""

import time

from beam_xel.progress import progress_bar


def test_a_log_gets_an_early_line_and_then_two_a_minute(monkeypatch, capsys):
    now = 0
    monkeypatch.setattr(time, "monotonic", lambda: now)
    monkeypatch.setattr("tqdm.std.time", lambda: now)
    with progress_bar(bar_format="{n} files") as bar:
        for _ in range(70):
            now += 1
            bar.update()
    assert capsys.readouterr().err == "2 files\n32 files\n62 files\n"
