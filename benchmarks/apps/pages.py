"""Serves a folder, and keeps what is posted to /orders: `python pages.py FOLDER`."""

import socket
import sys

import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

posted = []


async def orders(request):
    if request.method == "GET":
        return JSONResponse(posted)
    posted.append(await request.json())
    return JSONResponse({"number": len(posted)})


files = Mount("/", StaticFiles(directory=sys.argv[1], html=True))
app = Starlette(routes=[Route("/orders", orders, methods=["GET", "POST"]), files])
listener = socket.create_server(("127.0.0.1", 0))
listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
uvicorn.Server(uvicorn.Config(app, log_level="error")).run([listener])
