"""A context's saved login: starting from it, saving it, and keeping it fresh."""

from skilllab.browser import storage
from skilllab.browser.context import Context
from skilllab.browser.frame import Frame
from skilllab.browser.protocol import Message
from skilllab.browser.tab import Tab
from skilllab.runtime.tokens import tokens_of
from skilllab.store.sites import Logins


class Account:
    def __init__(self, context: Context, logins: Logins) -> None:
        self.name: str | None = None
        self.tokens: dict[str, str] = {}
        """The name to give each value that has stood for the login's owner."""
        self._context = context
        self._logins = logins
        self._held = storage.Login(cookies={}, origins={}, visited=[])
        """What the context held when it was last in step with the saved login."""
        self._left_behind: dict[str, Message] = {}
        """The web storage of origins that the page has left, such as a sign-on provider's."""
        self._may_be_others = False
        """A password has been typed since, so the context may be in another account."""
        context.heard.connect(self._heard)

    @property
    def origins(self) -> list[str]:
        """Those that signing in went through. Renewing the login may go there again."""
        return self._held["visited"]

    async def use(self, name: str) -> None:
        self.name = name
        self._hold(self._logins.load(name))
        await storage.apply_login(self._context, self._held)

    async def save(self, name: str) -> None:
        self._hold(await storage.with_databases(self._context, await self._read()))
        self._logins.save(name, self._held)
        self.name, self._may_be_others = name, False

    async def refresh(self) -> None:
        """Keeps the cookies and tokens that the site has renewed."""
        if self.name is None or self._may_be_others or self._context.closed:
            return
        now, saved = await self._read(), self._logins.load(self.name)
        if (newer := storage.refreshed(saved, self._held, now)) != saved:
            self._logins.save(self.name, newer)
        self._hold(now | {"visited": self.origins})

    async def holds_server_cookie(self) -> bool:
        """One that scripts cannot read, as a server's session is."""
        if self._context.closed:
            return False
        return any(cookie["httpOnly"] for cookie in await storage.read_cookies(self._context))

    def _hold(self, login: storage.Login) -> None:
        self._held = login
        self.tokens |= tokens_of(login)

    async def _read(self) -> storage.Login:
        now = await storage.read_login(self._context)
        return storage.Login(
            cookies=now["cookies"],
            origins=self._held["origins"] | self._left_behind | now["origins"],
            visited=sorted({*self.origins, *now["visited"]}),
        )

    def _heard(self, _: Tab, __: Frame, message: Message) -> None:
        self._may_be_others |= message["type"] == "password"
        if message["type"] == "leaving" and (stored := message.get("stored")):
            self._left_behind[stored.pop("origin")] = stored
