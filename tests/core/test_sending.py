import pytest

from skilllab.core.decision import Outgoing
from skilllab.core.sending import may_write, only_asks


def sent(method, path, /, **fields):
    return Outgoing(method=method, url=f"https://example.org{path}", fields=fields)


def message(body):
    return sent("SEND", "/socket", **{"(body)": body})


@pytest.mark.parametrize(
    ("request_", "by_script", "as_page"),
    [
        (sent("GET", "/notes/7/delete"), True, True),
        (sent("GET", "/cart/add/12"), True, True),
        (sent("GET", "/add-to-cart", item="7"), True, True),
        (sent("GET", "/index.php", action="removeItem"), True, True),
        (sent("GET", "/customer/add/"), True, False),
        (sent("GET", "/products/tea-set"), False, False),
        (sent("GET", "/blog/save-money-on-tea"), False, False),
        (sent("GET", "/addresses", q="delete"), False, False),
        (sent("GET", "/templates/delete.html", v="3"), False, False),
        (message("ping Bo about the order"), True, True),
        (message(2), False, False),
        (sent("SEND", "/socket", type="ping", id=4), False, False),
    ],
)
def test_what_may_write(request_, by_script, as_page):
    assert [may_write(request_, is_page=each) for each in (False, True)] == [by_script, as_page]


@pytest.mark.parametrize(
    ("request_", "asks"),
    [
        (sent("POST", "/api/checkStock"), True),
        (sent("POST", "/rpc", method="list_orders"), True),
        (message('42["search",{"q":"delete"}]'), True),
        (sent("POST", "/api/check_out"), False),
        (sent("POST", "/list/7/remove"), False),
        (sent("DELETE", "/search"), False),
        (sent("POST", "/graphql", query="query A { a } mutation B { b }"), False),
    ],
)
def test_what_only_asks(request_, asks):
    assert only_asks(request_) == asks
