import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamtd.verdicts.trail import Point
from streamtd.web.spread import gain


def trail(*points):
    return [Point(time, 0.5, sources) for time, sources in points]


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        pytest.param([(10, 5), (90, 50)], 0, id="nothing since"),
        pytest.param([(110, 5), (120, 50)], 50, id="new"),
        pytest.param([(100, 20), (120, 50)], 30, id="growing"),
        pytest.param([(0, 1000), (101, 1090)], 1, id="a slow creep that was published late"),
        pytest.param([(0, 10), (101, 500)], 489, id="a burst after a long silence"),
        pytest.param([(50, 1000), (110, 2), (120, 300)], 298, id="revived"),
        pytest.param([(50, 100), (120, 60)], 0, id="leaving the window"),
    ],
)
def test_gain(points, expected):
    assert gain(trail(*points), since=100) == expected


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 1000)), min_size=1), st.integers(-1, 51))
def test_gain_is_within_the_present_reach(points, since):
    points.sort(key=lambda point: point[0])
    assert 0 <= gain(trail(*points), since) <= points[-1][1]
