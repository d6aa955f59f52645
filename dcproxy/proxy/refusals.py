"""Words and a status for what goes wrong where there is no backend's response to fall back on."""

from dcproxy.config.proxy import Limits
from dcproxy.contracts.search import Skip
from dcproxy.errors import ConfigError, InputError, ModelError
from dcproxy.proxy.outcome import BackendRefusal, Outcome, Refusal


def refusal_for(error: Exception, limits: Limits, outcome: Outcome) -> Refusal:
    """The refusal for an error, which is also recorded in `outcome`."""
    if isinstance(error, InputError | ConfigError | ModelError):
        error = Refusal(400, "bad-request", str(error))
    if isinstance(error, BackendRefusal):
        status = error.status if 400 <= error.status < 500 else 502
        error = Refusal(status, "backend-error", f"the backend answered with status {error.status}")
    if isinstance(error, Refusal):
        outcome.refuse(error)
        return error
    outcome.blame(error)
    if isinstance(error, Skip):
        status, message = _skips(limits).get(
            outcome.reason, (502, f"the search was skipped: {outcome.reason}")
        )
    else:
        status, message = 504 if outcome.reason == "timeout" else 500, f"classifying failed: {outcome.detail}"
    return Refusal(status, outcome.reason, message)


def _skips(limits: Limits) -> dict[str, tuple[int, str]]:
    sizes = f"{limits.request_bytes} bytes for a request, {limits.response_bytes} for the backend's response"
    return {
        "overloaded": (503, "too many searches are waiting; try again shortly"),
        "too-large": (413, f"past the limit of {sizes}"),
        "too-deep": (400, f"the JSON is nested more than {limits.nesting} deep"),
        "window-too-large": (400, f"a window holds at most {limits.window} hits"),
        "encoding": (
            400,
            "the body is not in its Content-Encoding, or that is not gzip, deflate, br or zstd",
        ),
        "format": (502, "the backend's response is not the JSON that the search source expects"),
    }
