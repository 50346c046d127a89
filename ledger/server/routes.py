"""A route for each operation."""

from collections.abc import Awaitable, Callable
from functools import cache

from fastapi import APIRouter, Request, Response

from ledger.errors import InvalidInput
from ledger.repository import Repository
from ledger.server import replies
from ledger.server.access import Identity, Permitted, permit_of
from ledger.server.arguments import Arguments
from ledger.server.operations import OPERATIONS, Operation

router = APIRouter(prefix="/v1")


@router.get("/whoami", response_model=Identity)
async def whoami(permit: Permitted) -> Response:
    """What your token is bound to."""
    return replies.as_json(permit.identity)


@cache
def arguments_of(operation: Operation) -> Arguments:
    return Arguments(operation)


def _endpoint(operation: Operation) -> Callable[[Request], Awaitable[Response]]:
    async def call(request: Request) -> Response:
        permit = await permit_of(request)
        permit.require(operation.role)
        is_post, body = request.method == "POST", await request.body()
        if is_post and request.query_params:
            raise InvalidInput("A POST takes its arguments as a JSON object in the body, and none in the address.")
        if body and not is_post:
            raise InvalidInput("A GET takes its arguments in the address. To give them in the body, send a POST.")

        def work(repo: Repository) -> Response:
            arguments = arguments_of(operation)
            given = arguments.of_body(body) if is_post else arguments.of_query(request)
            permit.require(operation.role_for(given))
            return replies.as_json(operation.method(repo, **given))

        return await permit.run(work, is_long=operation.is_long)

    return call


for _operation in OPERATIONS:
    # A read is also taken as a POST, for arguments that are too long or too private for an address.
    router.add_api_route(
        f"/{_operation.name}",
        _endpoint(_operation),
        methods=["GET", "POST"] if _operation.is_read else ["POST"],
        include_in_schema=False,  # openapi.py describes it.
    )
