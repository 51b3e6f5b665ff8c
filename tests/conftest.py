import pytest
from servers import Server

import skilllab as sl


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    with sl.Lab(tmp_path_factory.mktemp("shared") / "lab") as lab:
        yield lab


@pytest.fixture
def start_server():
    """Starts loopback servers for a test. See `Server` for what the files may be."""
    servers = []

    def start(files):
        servers.append(Server(files))
        return servers[-1]

    yield start
    for server in servers:
        server.close()


@pytest.fixture
def serve(start_server):
    """Serves files, and gives their base address."""
    return lambda files: start_server(files).url


@pytest.fixture
def show(lab, serve):
    """Opens a page of HTML, with any other files beside it, and closes it after the test."""
    pages = []

    def open_page(html, **files):
        others = {f"{name}.html": content for name, content in files.items()}
        pages.append(lab.open(serve({"index.html": html, **others})))
        return pages[-1]

    yield open_page
    for page in pages:
        page.close()
