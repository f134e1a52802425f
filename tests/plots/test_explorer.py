from matplotlib import pyplot

from gallery.explorer import Explorer


def test_the_verdict_follows_the_sliders():
    explorer, verdicts = Explorer(), []
    for mu in (0.5, 6):
        explorer.sliders["mu"].set_val(mu)
        explorer.advance()
        assert explorer.head.get_xydata().tolist() == [explorer.start]
        explorer.judge(explorer.draws)
        verdicts.append(explorer.verdict.get_text())
    pyplot.close(explorer.figure)
    assert verdicts[0].startswith("PASS")
    assert verdicts[1].startswith("FAIL")
