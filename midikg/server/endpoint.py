"""The SPARQL 1.1 Protocol."""

from urllib.parse import quote

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from midikg.kg.layers import LAYERS, loaded_layers
from midikg.server import descriptions
from midikg.server.guards import Parameters, as_parameters, as_text, small_body
from midikg.server.media import GRAPH_TYPES, HTML, UPDATES_REFUSED, best_type
from midikg.server.site import site_of

_FORM, _QUERY = "application/x-www-form-urlencoded", "application/sparql-query"
_LONGEST_HINTS = 600


async def sparql(request: Request) -> Response:
    parameters, accept = await _parameters(request), request.headers.get("accept", "")
    if "update" in parameters:
        raise HTTPException(403, UPDATES_REFUSED)
    if "query" not in parameters and request.method != "POST":
        if best_type(accept, [*GRAPH_TYPES, HTML]) == HTML:
            return RedirectResponse("/query", 303, {"Vary": "Accept"})
        return await run_in_threadpool(descriptions.service, request)
    if len(parameters.getlist("query")) != 1:
        raise HTTPException(400, "give exactly one `query`")
    site = site_of(request)
    served = await run_in_threadpool(site.served)
    loaded = loaded_layers(served.source)
    arguments = {
        "store": served.path,
        "loaded": loaded,
        "base": site.base,
        "dataset": {
            "default_graphs": parameters.getlist("default-graph-uri"),
            "named_graphs": parameters.getlist("named-graph-uri"),
        },
        "accept": accept,
        "result_mb": site.settings.memory_mb // 4,
        # The standard's CSV gives each value as it is, so the one for people is asked for by name.
        "spreadsheet": parameters.get("format") == "spreadsheet",
    }
    reply = await site.queries.run(parameters["query"].encode(), arguments, request.is_disconnected)
    left_out = ", ".join(layer for layer in LAYERS if layer not in loaded)
    headers = {"Vary": "Accept", "Midikg-Layers-Not-Loaded": left_out}
    if reply.hints:
        headers["Midikg-Hints"] = quote(" ".join(reply.hints)[:_LONGEST_HINTS], safe=" :;?()<>/")
    if arguments["spreadsheet"] and reply.status == 200:
        headers["Content-Disposition"] = 'attachment; filename="results.csv"'
    return Response(reply.body, reply.status, headers, reply.media_type)


async def _parameters(request: Request) -> Parameters:
    in_address = as_parameters(request.scope["query_string"])
    if request.method != "POST":
        return in_address
    media_type = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    body = await small_body(request)
    if media_type == _FORM:
        posted = as_parameters(body).multi_items()
    elif media_type == _QUERY:
        posted = [("query", as_text(body))]
    elif media_type == "application/sparql-update":
        posted = [("update", "")]
    else:
        raise HTTPException(415, f"post a query as {_QUERY} or {_FORM}")
    return Parameters(in_address.multi_items() + posted)
