from skilllab import demo


def test_the_demo_prints_its_summary_and_saves_the_chart(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(demo, "RUNS", 6)
    demo.run(tmp_path / "demo-lab")
    printed = capsys.readouterr().out
    assert 'search_products(query="lamp", max_price=40)' in printed
    assert "successes" in printed and "median_seconds" in printed
    assert "6 of 6 runs on unseen inputs added the right product" in printed
    assert (tmp_path / "demo-lab" / "results.png").read_bytes().startswith(b"\x89PNG")
