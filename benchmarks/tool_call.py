"""`page.call` against a bare CDP `invokeTool`, in turns: `python benchmarks/tool_call.py`.

The bare call goes through a Playwright CDP session, and also straight down skilllab's own pipe.
"""

import asyncio
import statistics
import tempfile
import time

import apps
from playwright.async_api import async_playwright

import skilllab as sl
from skilllab.browser.install import find_chromium
from skilllab.runtime.background import wait

ECHO = """document.modelContext.registerTool({name: "echo", description: "Echo", execute: (x) => x,
  inputSchema: {type: "object", properties: {n: {type: "integer"}}, required: ["n"]}})"""


async def bare(send, answers, frame):
    began = time.perf_counter()
    await send({"frameId": frame, "toolName": "echo", "input": {"n": 1}})
    assert (await answers.get())["output"] == {"n": 1}
    return time.perf_counter() - began


async def main():
    with apps.folder() as url, tempfile.TemporaryDirectory() as home, sl.Lab(home) as lab:
        site = sl.Site(f"{url}shop.html", init_script=ECHO)
        page, tab = lab.open(site), lab.open(site).session.context.tab
        piped = asyncio.Queue()
        tab.channel.on("WebMCP.toolResponded", piped.put_nowait)
        async with async_playwright() as playwright:
            browser = await playwright.chromium.launch(
                executable_path=find_chromium(), args=["--enable-features=WebMCP"]
            )
            other = await browser.new_page()
            await other.goto(site.url)
            await other.evaluate(ECHO)
            cdp, answers = await other.context.new_cdp_session(other), asyncio.Queue()
            cdp.on("WebMCP.toolResponded", lambda event: answers.put_nowait(event))
            await cdp.send("WebMCP.enable")
            frame = (await cdp.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
            times = {"page.call": [], "bare, through Playwright": [], "bare, on our pipe": []}
            ours, session, pipe = times.values()
            for n in range(500):
                began = time.perf_counter()
                assert page.call("echo", {"n": n}) == {"n": n}
                ours.append(time.perf_counter() - began)
                session.append(
                    await bare(lambda p: cdp.send("WebMCP.invokeTool", p), answers, frame)
                )
                pipe.append(
                    wait(bare(lambda p: tab.channel.send("WebMCP.invokeTool", **p), piped, tab.id))
                )
    for name, seconds in times.items():
        print(f"{name:26} {statistics.median(seconds) * 1000:.2f} ms")


if __name__ == "__main__":
    asyncio.run(main())
