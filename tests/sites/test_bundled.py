import asyncio
import re
import signal
from urllib.error import URLError
from urllib.request import ProxyHandler, build_opener

import pytest

from skilllab.core.errors import UsageError
from skilllab.sites import Bundled, applet


async def fetch(url):
    response = await asyncio.to_thread(build_opener(ProxyHandler({})).open, url)
    with response:
        return response.read().decode()


def test_each_site_is_one_response_from_an_origin_of_its_own(capfd):
    async def scenario():
        bundled = Bundled()
        interrupt = signal.getsignal(signal.SIGINT)
        served = [name for name in bundled.names if not applet(name)]
        sites = await asyncio.gather(*map(bundled.site, served * 2))
        assert "market" in served
        assert len({site.origin for site in sites}) == len(served)
        assert signal.getsignal(signal.SIGINT) is interrupt
        for site in sites:
            assert site.sandbox
            html = await fetch(site.url + "?seed=3")
            assert f"<h1>{site.name}</h1>" in html.lower()
            assert not re.search(r'\b(src|href)="(?!data:|#)|^import ', html, re.MULTILINE)
        await bundled.close()
        with pytest.raises(URLError):
            await fetch(sites[0].url)

    asyncio.run(scenario())
    assert capfd.readouterr() == ("", "")


def test_an_unknown_name_is_refused_with_the_known_ones():
    with pytest.raises(UsageError, match=r"'bazaar'.*market"):
        asyncio.run(Bundled().site("bazaar"))
