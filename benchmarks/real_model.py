"""What a real model does on Market with a skill as a tool, and with a protocol.

    python benchmarks/real_model.py NAME --base-url http://127.0.0.1:8080/v1 [ARM ...]

Without --base-url the name is a Gemini model's. The cart decides success, never the agent's claim.
"""

import argparse
import tempfile

import skilllab as sl
from skilllab.sites.market import script

SEED = 1
BY_HAND = sl.Protocol(
    "buy-cheapest",
    "Call this first to learn how to buy the cheapest product under a price.",
    '1. Call search_products with query, max_price and sort "price_low".\n'
    "2. Call add_to_cart with the id of the first product in the result.\n"
    '3. When add_to_cart has answered, do not repeat it. Call the function "finish".',
    tools=["search_products", "add_to_cart"],
)
ARMS = ("skill", "rendered", "written")


def model_of(name, base_url, record=None, **settings):
    if base_url:
        return sl.OpenAICompatible(
            name, base_url, temperature=0, timeout=900, record=record, **settings
        )
    return sl.Gemini(name, record=record)


def report(arm, goal, run, right):
    print(f"\n{arm}: {goal}\n  cart {'right' if right else 'WRONG'}; {run.error or run.output!r}")
    for turn in run.turns:
        said = "; ".join(turn.calls) or repr(turn.text)
        print(f"  {said}  [{turn.tokens.input} in, {turn.tokens.output} out, {turn.seconds:.0f} s]")
        for error in turn.errors:
            print(f"    error: {error}")
    print(f"  protocols loaded: {list(run.protocols)}; {run.tokens.total} tokens", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name")
    parser.add_argument("arms", nargs="*", help=f"any of {', '.join(ARMS)}")
    parser.add_argument("--base-url")
    parser.add_argument("--cases", type=int, default=1)
    parser.add_argument("--instructions", default="", help="added to the agent's own")
    parser.add_argument("--record", help="a file for the replies, which sl.Replay reads")
    parser.add_argument("--max-steps", type=int, default=6)
    options = parser.parse_intermixed_args()
    model = model_of(
        options.name, options.base_url, options.record, max_tokens=120, parallel_tool_calls=False
    )
    with tempfile.TemporaryDirectory() as home, sl.Lab(home) as lab:
        with lab.open("market", seed=SEED) as page:
            cases = script.unseen(page, options.cases)
            demos = [script.demonstrate(page, *lesson, by="tools") for lesson in script.LESSONS]
        skill = lab.synthesize(demos, "buy_cheapest")
        agents = {
            "skill": {"skills": [skill], "tools": False},
            "rendered": {"protocols": [skill], "tools": BY_HAND.tools},
            "written": {"protocols": [BY_HAND], "tools": BY_HAND.tools},
        }
        for arm in options.arms or ARMS:
            agent = sl.Agent(
                model, max_steps=options.max_steps, instructions=options.instructions, **agents[arm]
            )
            for case in cases:
                goal = "Buy the cheapest {query} under ${budget}".format(**case.inputs)
                with lab.open("market", seed=SEED, sandbox=True) as page:
                    run = lab.run(agent, goal, page=page)
                    report(arm, goal, run, page.state == case.end_state)


if __name__ == "__main__":
    main()
