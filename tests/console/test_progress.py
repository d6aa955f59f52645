from dcproxy.console import progress


def test_messages_pass_only_after_a_pause(monkeypatch):
    now, shown = 0, []
    monkeypatch.setattr(progress, "monotonic", lambda: now)
    report = progress.throttled(shown.append, 2)
    for now in range(8):
        report(now)
    assert shown == [3, 6]
