"""The applications that benchmarks run against, each in a process of its own."""

import json
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.request import urlopen

HERE = Path(__file__).parent
PASSWORD = "correct-horse-7"
TIERS = ("Bronze", "Silver", "Gold")
NAMES = [
    f"{first} {second}"
    for first in ("Alder", "Birch", "Cedar", "Elm", "Hazel", "Larch", "Maple", "Rowan", "Willow")
    for second in ("Cycles", "Cycles East", "Dental", "Foods", "Joinery", "Prints", "Tiles")
]


@contextmanager
def started(script, *arguments):
    command = [sys.executable, HERE / script, *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.kill()


def folder(path=HERE):
    return started("pages.py", path)


def orders(url):
    with urlopen(f"{url}orders") as reply:
        return json.load(reply)


@dataclass
class Admin:
    url: str
    database: Path

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.database)) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def customers(self):
        return set(self.sql("select name, email, tier, on_hold from crm_customer"))


@contextmanager
def django_admin():
    with tempfile.TemporaryDirectory() as home:
        database = Path(home, "crm.sqlite")
        with started("django_admin.py", database, PASSWORD) as url:
            admin = Admin(url, database)
            for at, name in enumerate(NAMES):
                row = name, f"office{at}@example.com", TIERS[at % 3]
                admin.sql("insert into crm_customer values (null, ?, ?, ?, 0)", *row)
            yield admin
