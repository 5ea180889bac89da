"""The real daemon, with fits that are slow. In scope `failing` they raise, and in `hanging` they never end."""

import time

from streamtd.cli import main
from streamtd.pipeline.scope import Scope

begin_round = Scope.begin_round


def begin_troubled_round(scope):
    round_ = begin_round(scope)
    fit = round_.fit_headline

    def troubled_fit():
        if scope.name == "failing":
            raise FloatingPointError("on purpose")
        time.sleep(3600 if scope.name == "hanging" else 0.7)
        fit()

    round_.fit_headline = troubled_fit
    return round_


Scope.begin_round = begin_troubled_round
raise SystemExit(main())
