"""What skills and protocols do for a real model, on Market and on Factory.

    python benchmarks/real_model.py NAME WORKSPACE --base-url http://127.0.0.1:8080/v1

Without --base-url the name is a Gemini model's. The same command again does only what is left.
"""

import argparse

import polars as pl

import skilllab as sl
from skilllab.sites.factory import script as factory
from skilllab.sites.market import script as market

MARKET_SEEDS = range(100, 108)
FACTORY_SEEDS = (101, 104, 107, 110)
"""The first two can be solved only by salvage."""
SECONDS = 1800


def model_of(name, base_url, **settings):
    if base_url:
        return sl.OpenAICompatible(name, base_url, temperature=0, timeout=SECONDS, **settings)
    return sl.Gemini(name)


def shopping(lab, model):
    if "buy-cheapest" not in lab.skills:
        with lab.open("market", seed=1) as page:
            demos = [market.demonstrate(page, *lesson, by="tools") for lesson in market.LESSONS]
        lab.synthesize(demos, "buy-cheapest")
    skill, limits = lab.skills["buy-cheapest"], {"max_steps": 6, "timeout": SECONDS}
    arms = {
        "ui": sl.Agent(model, ui=True, tools=False, **limits),
        "tools": sl.Agent(model, **limits),
        "protocol": sl.Agent(model, protocols=[skill], **limits),
        "skill as a tool": sl.Agent(model, skills=[skill], **limits),
        "skill alone": skill,
    }
    return arms, MARKET_SEEDS


def building(lab, model):
    if "build-motor" not in lab.skills:
        demos = []
        for seed in factory.LESSONS:
            with lab.open("factory", seed=seed) as page:
                demos.append(factory.demonstrate(page, by="tools"))
        lab.synthesize(demos, "build-motor")
    skill, limits = lab.skills["build-motor"], {"max_steps": 20, "timeout": SECONDS}
    arms = {
        "tools": sl.Agent(model, **limits),
        "protocols": sl.Agent(model, protocols=[skill], **limits),
        "skill alone": skill,
    }
    return arms, FACTORY_SEEDS


def export(lab, path, name, note):
    title = f"{name} on Market and Factory"
    print(
        lab.export(path, experiments=["market", "factory"], title=title, note=note, license="MIT")
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("workspace")
    parser.add_argument("--base-url")
    parser.add_argument("--export", help="a folder or a zip for the dataset")
    parser.add_argument("--note", default="", help="the model's settings and the hardware")
    options = parser.parse_args()
    model = model_of(options.name, options.base_url, max_tokens=120, parallel_tool_calls=False)
    with sl.Lab(options.workspace) as lab, pl.Config(tbl_cols=-1, tbl_width_chars=200):
        for site, design in {"market": shopping, "factory": building}.items():
            job = lab.experiment(sl.tasks.get(site), *design(lab, model), name=site, concurrency=1)
            print(job.wait().summary())
        if options.export:
            export(lab, options.export, options.name, options.note)


if __name__ == "__main__":
    main()
