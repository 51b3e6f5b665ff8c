import hashlib
import os
import signal
import subprocess
import threading

import psutil
from faces import LAMP, SKILLLAB, mcp, publish
from mcp.extensions.skills.types import LIST_SKILLS, ListSkillsRequestParams
from mcp.shared.subscriptions import ResourcesListChanged, ToolsListChanged
from waiting import eventually

import skilllab as sl
from skilllab.serve.operations import OPERATIONS


def test_the_official_client_lists_calls_reads_and_hears(lab):
    lab.skills.save(lab.skills["buy"].changed(name="Café kaufen"))
    page = lab.skills.path("buy").with_name("SKILL.md")
    page.write_text(page.read_text() + "\nMind the budget.\n")
    with mcp(lab) as call:
        do, client = call.portal.call, call.client
        assert call.tools.keys() == OPERATIONS.keys()
        assert call.tools["list_skills"].annotations.read_only_hint
        started = call("dispatch_skill", skill="buy", inputs=LAMP)
        assert call("wait_for_run", run_id=started["run_id"])["status"] == "ok"
        assert call("get_skill", skill=7)["error"]["field"] == "skill"

        uris = [resource.uri for resource in do(client.list_resources).resources]
        assert {"skill://buy/SKILL.md", "skill://sign/SKILL.md"} < set(uris) and len(uris) == 3
        text = do(client.read_resource, "skill://buy/SKILL.md").contents[0].text
        assert "{{query}}" in text and "Mind the budget." in text
        entries = do(client.request, LIST_SKILLS, ListSkillsRequestParams()).skills
        (digest,) = (e.resources[0].digest for e in entries if e.uri == "skill://buy/SKILL.md")
        assert digest == f"sha256:{hashlib.sha256(text.encode()).hexdigest()}"

        listening = client.listen(tools_list_changed=True, resources_list_changed=True)
        with call.portal.wrap_async_context_manager(listening) as events:
            publish(lab, "buy")
            assert do(anext, events) == ToolsListChanged()
            assert call.tools.keys() - OPERATIONS.keys() == {"skilllab_buy", "skill_buy"}
            assert call("skilllab_buy", **LAMP)["status"] == "done"
            lab.revoke("buy")
            assert do(anext, events) == ToolsListChanged()
            assert call("skilllab_buy", **LAMP)["error"]["code"] == "tool_missing"
            lab.skills.delete("sign")
            assert do(anext, events) == ResourcesListChanged()


def test_a_client_that_shakes_hands_is_told_too(lab):
    with mcp(lab, mode="legacy") as call:
        assert call.client.server_capabilities.tools.list_changed
        files = {"references/terms.md": b"30 days"}
        lab.protocols.save(sl.Protocol("refund", "Half an emoji: \ud83d", "Ask.", files=files))
        lab.protocols.save(sl.Protocol("return", "For returns.", "Ask.", files=files))
        told = {f"notifications/{kind}/list_changed" for kind in ("tools", "resources")}
        eventually(lambda: told <= set(call.heard))
        assert "skill_refund" in call.tools and call("skill_return") == {"text": "Ask."}
        read = call.portal.call(call.client.read_resource, "skill://return/references/terms.md")
        assert read.contents[0].text == "30 days"


def test_a_card_goes_with_its_call_and_any_process_follows_a_dispatch(lab, call, book):
    arrived, released = threading.Semaphore(0), threading.Event()
    book.hook = lambda _: arrived.release() or not released.wait(120)

    def asking(**arguments):
        return other.portal.start_task_soon(other.client.call_tool, "dispatch_skill", arguments)

    def started(*guests):
        answer = asking(skill="sign", rows=[{"guest": guest} for guest in guests])
        lab.approve(lab.decisions.next(60))
        assert arrived.acquire(timeout=120)
        return answer.result().structured_content["run_id"]

    with mcp(lab) as other:
        answer = asking(skill="sign", inputs={"guest": "Cy"})
        request = lab.decisions.next(60)
        answer.cancel()
        eventually(lambda: lab.decisions[request.id].status == "withdrawn")

        run_id = started(*"ABCDEFGHIJKL")
        assert call("wait_for_run", run_id=run_id, seconds=0)["status"] == "running"
        assert call("cancel_run", run_id=run_id)["cancelled"]
        released.set()
        ended = call("wait_for_run", run_id=run_id)
        assert (ended["status"], ended["finished"]) == ("cancelled", len(book.guests))

        arrived, released = threading.Semaphore(0), threading.Event()
        run_id = started("Di")
        (server,) = (
            child
            for child in psutil.Process().children()
            if str(lab.path) in (child.as_dict(["cmdline"])["cmdline"] or ())
        )
        os.kill(server.pid, signal.SIGKILL)
        ended = call("wait_for_run", run_id=run_id)
        assert ended["status"] == "failed" and "may have written" in ended["notes"][0]
        released.set()


def test_a_signal_ends_it_though_its_input_is_open(lab):
    words = [SKILLLAB, "mcp", "-w", lab.path]
    with subprocess.Popen(
        words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        assert server.stdout.readline()
        server.terminate()
        assert server.wait(60) == 0
