"""A small applet that tests vary."""

import uuid

import skilllab as sl

NAME = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
KEPT = {
    "name": "a guest is kept",
    "seed": 0,
    "steps": [
        {"do": "fill", "name": "Guest", "text": "Ada"},
        {"do": "click", "name": "Invite"},
        {"do": "restart"},
        {"do": "expect_text", "text": "Ada"},
    ],
}
ONCE = {
    "name": "nobody is invited twice",
    "seed": 0,
    "steps": [
        {"do": "call", "tool": "invite", "arguments": {"name": "Bo"}},
        {"do": "call", "tool": "invite", "arguments": {"name": "Bo"}, "fails": "already"},
        {"do": "expect_state", "path": "guests", "count": 1},
    ],
}
GUESTS = {
    "description": "A guest list.",
    "state": {"guests": []},
    "actions": [
        {"name": "invite", "description": "Invite a guest.", "input_schema": NAME},
        {"name": "guests", "description": "List the guests.", "read_only": True},
    ],
    "logic": """export function invite(state, { name }) {
  if (state.guests.includes(name)) throw new Error(`${name} is already invited.`);
  state.guests.push(name);
  return { count: state.guests.length };
}
export const guests = (state) => state.guests;""",
    "html": "<form><label>Guest <input></label> <button>Invite</button></form>\n<p id=list></p>",
    "js": """applet.render((state) => (list.textContent = state.guests.join(", ")));
document.forms[0].onsubmit = () => applet.call("invite", { name: document.querySelector("input").value });""",
    "suite": [KEPT, ONCE],
}


def fresh_name():
    return f"guests-{uuid.uuid4().hex[:8]}"


def guest_list(lab, **fields):
    return lab.create_applet(fresh_name(), **GUESTS | fields)


def with_actions(logic, reads=(), writes=(), **fields):
    actions = [
        {"name": name, "description": name, "read_only": name in reads}
        for name in (*reads, *writes)
    ]
    return sl.Applet(fresh_name(), logic=logic, actions=actions, **fields)


def publish(lab, applet):
    report = lab.verify(applet)
    assert report.ok, report.reason
    lab.approve(lab.request_publish(applet))
    return applet


def shown(page):
    return page.snapshot().outline()
