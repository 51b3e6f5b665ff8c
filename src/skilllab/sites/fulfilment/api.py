"""The server. An instance lives under an address of its own, `/instances/<id>/`."""

import json
import secrets
from collections import OrderedDict

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route

from skilllab.sites.fulfilment.actions import ACTIONS
from skilllab.sites.fulfilment.depot import Depot, Record, Refusal
from skilllab.sites.home import home

MAX_INSTANCES = 5000
MAX_REQUEST_BYTES = 64_000


class Instances:
    """Depots by id, as JSON so that a refused action leaves no trace. The longest unused go."""

    def __init__(self) -> None:
        self._saved: OrderedDict[str, str] = OrderedDict()

    def load(self, key: str) -> Depot:
        if key not in self._saved:
            raise HTTPException(410, "This instance has expired. Reload the page for a new one.")
        self._saved.move_to_end(key)
        return Depot.model_validate_json(self._saved[key])

    def save(self, key: str, depot: Depot) -> None:
        self._saved[key] = depot.model_dump_json()
        while len(self._saved) > MAX_INSTANCES:
            self._saved.popitem(last=False)


class Beginning(Record):
    """What a new instance holds. Given another's state, it is a fork of that one."""

    seed: int = 0
    state: Depot | None = None


def app() -> Starlette:
    instances = Instances()

    async def create(request: Request) -> JSONResponse:
        beginning = Beginning.model_validate_json(await _body(request))
        key, depot = secrets.token_hex(12), beginning.state or Depot.seeded(beginning.seed)
        instances.save(key, depot)
        return JSONResponse({"instance": key, "state": depot.model_dump()})

    async def fork(request: Request) -> JSONResponse:
        key = secrets.token_hex(12)
        instances.save(key, instances.load(request.path_params["key"]))
        return JSONResponse({"instance": key})

    async def read(request: Request) -> JSONResponse:
        return JSONResponse({"state": instances.load(request.path_params["key"]).model_dump()})

    async def act(request: Request) -> JSONResponse:
        key, name = request.path_params["key"], request.path_params["action"]
        if name not in ACTIONS:
            raise HTTPException(404, f"There is no action named {name}.")
        action = ACTIONS[name].model_validate_json(await _body(request))
        depot = instances.load(key)
        result = action.run(depot)
        instances.save(key, depot)
        return JSONResponse({"result": result, "state": depot.model_dump()})

    return Starlette(
        routes=[
            home(__file__, tools=json.dumps([action.tool() for action in ACTIONS.values()])),
            Route("/instances", create, methods=["POST"]),
            Route("/instances/{key}/state", read),
            Route("/instances/{key}/fork", fork, methods=["POST"]),
            Route("/instances/{key}/{action}", act, methods=["POST"]),
        ],
        exception_handlers=dict.fromkeys((HTTPException, Refusal, ValidationError), _explain),
    )


async def _body(request: Request) -> bytes:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise HTTPException(413, f"A request holds at most {MAX_REQUEST_BYTES:,} bytes.")
    return body


async def _explain(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code)
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "request"
        return JSONResponse({"error": f"{place}: {first['msg']}."}, 422)
    return JSONResponse({"error": str(error)}, 409)
