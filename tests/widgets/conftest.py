import pytest

from widgets.jupyter import chromium, jupyterlab


@pytest.fixture(scope="package")
def viewer():
    """The browser in which a person has JupyterLab open."""
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def jupyter(viewer, tmp_path_factory):
    """Under a prefix, as on a hub. The console's tests have a server at the root."""
    with jupyterlab(viewer, tmp_path_factory.mktemp("jupyter"), prefix="/user/ada/") as notebook:
        assert "/user/ada/lab" in notebook.tab.url
        yield notebook


@pytest.fixture(scope="module")
def shared_notebook(jupyter, request):
    """Each file has a kernel and a workspace of its own."""
    jupyter.open_lab(request.path.stem)
    yield jupyter
    jupyter.restart()


@pytest.fixture
def notebook(shared_notebook):
    """An empty notebook, whose kernel has `sl` and `lab`."""
    yield shared_notebook
    shared_notebook.clear()
    shared_notebook.value(after="if 'page' in globals(): globals().pop('page').close()")
    errors, shared_notebook.errors = shared_notebook.errors, []
    assert not errors


@pytest.fixture
def show(notebook, serve):
    """Shows a page with this HTML, beside any other files."""

    def show(html, sandbox=False, **files):
        address = serve({f"{name}.html": text for name, text in {"index": html, **files}.items()})
        return notebook.show(f"lab.open({address!r}, sandbox={sandbox})")

    return show
