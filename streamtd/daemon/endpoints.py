"""`/metrics`, `/healthz` and `/readyz`."""

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from streamtd.backends.http import Request, Response
from streamtd.daemon.health import Health
from streamtd.daemon.metrics import Metrics


def respond(metrics: Metrics, health: Health, request: Request) -> Response:
    if request.path == "/metrics":
        return Response(200, generate_latest(metrics.registry), CONTENT_TYPE_LATEST)
    if request.path == "/healthz":
        return _status(health.stuck())
    if request.path == "/readyz":
        return _status([f"{subject}: {problem}" for subject, problem in health.problems().items()])
    return Response(404, b"try /metrics, /healthz or /readyz\n")


def _status(problems: list[str]) -> Response:
    return Response(503 if problems else 200, ("\n".join(problems or ["ok"]) + "\n").encode())
