import signal
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from servers import Server

import skilllab as sl

sys.path.append(str(Path(__file__).parents[1] / "benchmarks"))  # for its Django admin
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background shell ignores it

# Property tests try the same examples in every run, however busy the machine is.
settings.register_profile(
    "steady", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("steady")
# Or else Hypothesis draws on the constants of whichever modules earlier tests have imported.
providers.is_local_module_file = lambda _: False


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """Each file has its own, so that none depends on which others its process has run."""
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

    def open_page(html, sandbox=False, **files):
        others = {f"{name}.html": content for name, content in files.items()}
        pages.append(lab.open(serve({"index.html": html, **others}), sandbox=sandbox))
        return pages[-1]

    yield open_page
    for page in pages:
        page.close()


@pytest.fixture(scope="module")
def admin(lab):
    """Django's admin, with the saved login "clerk"."""
    import apps

    with apps.django_admin() as admin:
        with lab.open(admin.url) as page:
            page.fill("Username", "clerk")
            page.fill("Password", apps.PASSWORD)
            page.click("Log in")
            page.save_login("clerk")
        yield admin
