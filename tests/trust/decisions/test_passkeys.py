"""Passkeys, through the actions that a card may ask for."""

import time

import pytest
from authenticator import SoftAuthenticator
from desks import write

import skilllab as sl
from skilllab.runtime.background import wait
from skilllab.trust import passkeys
from skilllab.views.inbox import Inbox
from skilllab.widgets.actions import perform

CONSOLE = "http://localhost:9000"


class View:
    """Does what web/decisions/passkeys.js does."""

    def __init__(self, lab, key, console_origin=None):
        self.key = key
        self.actions = {}
        wait(Inbox(lab._authority, console_origin).attach(self))

    def offer(self, *actions):
        self.actions |= {action.__name__: action for action in actions}

    def show(self, **topics):
        pass

    def ask(self, action, /, **args):
        reply = wait(perform(self.actions, {"action": action, "args": args}))
        if "error" in reply:
            raise PermissionError(reply["error"])
        return reply["value"]

    def challenge(self, action, **terms):
        return self.ask("challenge", action=action, terms=terms, origin=self.key.origin)

    def sign(self, action, **terms):
        options = self.challenge(action, **terms)
        return options and self.key.sign(options)

    def signed(self, action, **terms):
        return self.ask(action, **terms, assertion=self.sign(action, **terms))

    def enrol(self, key, name=""):
        options = self.signed("begin_enrolment", origin=key.origin)
        self.ask("enrol", credential=key.create(options), name=name)


@pytest.fixture
def view(lab):
    view = View(lab, SoftAuthenticator())
    view.enrol(view.key, "Laptop")
    return view


def test_once_enrolled_only_the_passkey_says_yes(lab, asker, view):
    asker.pending(request := write())
    for refused in (lab.approve, lab.lease):
        with pytest.raises(sl.UsageError, match="only it can"):
            refused(request)
    key = passkeys.Keyring(lab._desk.ledger).keys()[0]
    for action, terms in {
        "approve": {"id": request.id},
        "lease": {"id": request.id, "writes": 3, "minutes": 5},
        "begin_enrolment": {"origin": view.key.origin},
        "remove_passkey": {"id": key.id},
    }.items():
        with pytest.raises(PermissionError, match="only it can"):
            view.ask(action, **terms)
    assert (asker.done, lab.decisions.leases, lab.decisions.passkeys) == ([], [], ["Laptop"])

    view.signed("approve", id=request.id)
    assert (asker.done, lab.decisions[request].by) == ([request.title], "passkey Laptop")
    assert lab.reject(asker.publish()).status == "rejected"


def test_a_replayed_assertion_is_refused(lab, asker, view):
    first = asker.publish()
    assertion = view.sign("approve", id=first.id)
    view.ask("approve", id=first.id, assertion=assertion)
    with pytest.raises(PermissionError, match="used before"):
        view.ask("approve", id=asker.publish().id, assertion=assertion)

    assertion = view.sign("begin_enrolment")
    view.ask("begin_enrolment", origin=view.key.origin, assertion=assertion)
    with pytest.raises(PermissionError, match="used before"):
        view.ask("begin_enrolment", origin=view.key.origin, assertion=assertion)
    assert len(asker.done) == 1
    assert lab.decisions.log["event"].to_list().count("refused") == 2


def test_an_expired_assertion_is_refused(asker, view, monkeypatch):
    request = asker.publish()
    assertion = view.sign("approve", id=request.id)
    later = time.time() + passkeys.CHALLENGE_SECONDS + 1
    monkeypatch.setattr(passkeys.time, "time", lambda: later)
    with pytest.raises(PermissionError, match="expired"):
        view.ask("approve", id=request.id, assertion=assertion)
    assert asker.done == []


def test_an_assertion_is_good_for_its_own_operation_alone(lab, asker, view):
    asker.pending(one := write())
    asker.pending(twin := write())
    lease = {"id": one.id, "writes": 2, "minutes": 5}
    for signed, used in [
        (("approve", {"id": one.id}), ("approve", {"id": twin.id})),
        (("approve", {"id": one.id}), ("lease", lease)),
        (("lease", lease), ("lease", lease | {"writes": 3})),
        (("lease", lease), ("lease", lease | {"minutes": 6})),
        (("approve", {"id": one.id}), ("begin_enrolment", {"origin": view.key.origin})),
    ]:
        with pytest.raises(PermissionError, match="another operation"):
            view.ask(used[0], **used[1], assertion=view.sign(signed[0], **signed[1]))
    assert asker.done == []
    view.signed("lease", **lease)
    assert lab.decisions.wait(twin).status == "done"


def test_an_assertion_needs_the_right_key_origin_and_user(lab, asker, view):
    request = asker.publish()
    impostor = SoftAuthenticator()
    impostor.id = view.key.id
    for refusal, sign in {
        "not enrolled": SoftAuthenticator().sign,
        "signature": impostor.sign,
        "origin": lambda options: view.key.sign(options, origin="http://localhost:1234"),
        "verif": lambda options: view.key.sign(options, verified=False),
        "not valid": lambda options: {"id": 5},
        "is not valid": lambda options: "yes",
    }.items():
        assertion = sign(view.challenge("approve", id=request.id))
        with pytest.raises(PermissionError, match=refusal):
            view.ask("approve", id=request.id, assertion=assertion)
    assert lab.decisions.pending == [request]


def test_a_passkey_lets_another_in_and_can_be_removed(lab, view):
    view.enrol(phone := SoftAuthenticator(), "Phone")
    view.key = phone
    view.signed("remove_passkey", id=lab._authority.passkeys.enrolled()[0].id)
    assert lab.decisions.passkeys == ["Phone"]


def test_an_enrolment_begun_before_the_first_one_ended_is_void(lab):
    view = View(lab, SoftAuthenticator())
    early = view.ask("begin_enrolment", origin=view.key.origin)
    view.enrol(view.key, "Laptop")
    with pytest.raises(PermissionError, match="another operation"):
        view.ask("enrol", credential=SoftAuthenticator().create(early), name="Intruder")
    assert lab.decisions.passkeys == ["Laptop"]


def test_a_lost_passkey_is_reset(lab, asker, view):
    assert passkeys.reset_passkeys(lab.workspace) == ["Laptop"]
    assert lab.decisions.log.select("event", "by").row(-1) == ("passkey removed", "terminal")
    assert lab.approve(asker.publish()).status == "done"


def test_the_console_approves_only_by_passkey_and_enrols_none(lab, asker):
    key = SoftAuthenticator()
    console = View(lab, key, CONSOLE)
    request = asker.publish()
    with pytest.raises(PermissionError, match="takes a passkey"):
        console.ask("approve", id=request.id)
    with pytest.raises(PermissionError, match="not valid"):
        console.ask("approve", id=request.id, assertion={})
    with pytest.raises(PermissionError, match="No passkey is enrolled"):
        console.challenge("approve", id=request.id)
    assert not {"begin_enrolment", "enrol", "remove_passkey"} & set(console.actions)

    View(lab, key).enrol(key)
    with pytest.raises(PermissionError, match="origin"):
        console.signed("approve", id=request.id)
    assert asker.done == []
    key.origin = CONSOLE
    console.signed("approve", id=request.id)
    assert asker.done == [request.title]
