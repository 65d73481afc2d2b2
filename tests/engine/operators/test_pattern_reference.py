import json
from collections import Counter
from random import Random

import pytest

from tests.engine.harness import Run
from tests.engine.operators.pattern_reference import NONE, Chain, Link, Step, combinations

SEEDS = [
    *((seed, "python") for seed in range(150)),
    *(pytest.param(s, "native", marks=pytest.mark.slow) for s in range(3)),
]


def pattern(engine, **settings):
    schema = "{type: input, schema: {t: long, k: int, v: int, id: int}}"
    if "input1" not in settings["template"]:
        settings["template"], sources = settings["template"].replace("input2", "input1"), ["B", "A"]
    else:
        sources = ["A", "B"]
    wired = 2 if "input2" in settings["template"] or settings["match"] == "consecutive" else 1
    node = json.dumps({"type": "pattern", "from": sources[:wired], **settings})
    run = Run(f"A: {schema}\nB: {schema}\nP: {node}\nOut: {{type: output, from: P}}", engine)
    run.app.start(0)
    return run


def random_events(random, count):
    time = 0
    return [
        (
            time := time + random.choice([0, 1, 1, 2, 3]),
            random.randint(1, 2),
            random.randint(0, 2),
            random.randint(0, 3),
            n,
        )
        for n in range(count)
    ]


def send(run, event):
    run.app.send("AB"[event[1] - 1], (event[0], *event[2:]), time=event[0] * 10**6)


def random_links(random, consecutive):
    links, names, earlier = [], iter("abcdefgh"), []

    def step():
        test = random.choice(["", "odd", *(["==", ">"] if earlier else [])])
        return Step(next(names), random.randint(1, 2), test, random.choice(earlier) if test in ("==", ">") else "")

    for place in range(random.randint(1, 4)):
        kinds = ["one", "one", "and", "or"] + (
            [] if consecutive else ["count", "absent", *(["unless"] if place else [])]
        )
        kind = random.choice(kinds)
        if kind in ("one", "count"):
            least = 1 if kind == "one" else random.randint(0 if place else 1, 2)
            most = 1 if kind == "one" else random.choice([least + 1, max(least, 1), NONE])
            links.append(Link("count", (step(),), least, most))
        else:
            links.append(
                Link(kind, (step(),), wait=random.randint(1, 4)) if kind == "absent" else Link(kind, (step(), step()))
            )
        earlier += [each.name for each in links[-1].steps[kind in ("absent", "unless") :]]
    return links, earlier


@pytest.mark.parametrize(("seed", "engine"), SEEDS)
def test_a_chain_matches_as_the_reference_does(seed, engine):
    random = Random(seed)
    consecutive, partitioned, within = random.random() < 0.25, random.random() < 0.5, random.choice([0, 3, 8])
    links, names = random_links(random, consecutive)
    first = random.choice([0, random.randrange(len(links))])
    every = range(first, random.choice([first, random.randrange(first, len(links))]) + 1)
    if random.random() < 0.15 or not links[first].least or links[first].kind == "unless":
        every = range(0)
    texts = [link.text for link in links]
    if every:
        texts[first], texts[every[-1]] = f"every ({texts[first]}", f"{texts[every[-1]]})"
        texts[first] = f"every ({links[first].text})" if len(every) == 1 else texts[first]
    picks = {"_0": 0, "": -1, "_last_1": -2}
    run = pattern(
        engine,
        template=" -> ".join(texts),
        conditions={step.name: step.condition for link in links for step in link.steps},
        match="consecutive" if consecutive else "next",
        partition_by=["k"] if partitioned else [],
        within=within or "",
        fields={"one": "1"} | {f"{name}{pick}": f"{name}{pick}.id" for name in names for pick in picks},
    )
    chains = {} if partitioned else {0: Chain(links, every, within, consecutive, 0)}
    for event in random_events(random, 60):
        for chain in chains.values():
            chain.advance(event[0])
        key = event[2] if partitioned else 0
        if consecutive or any(step.port == event[1] for link in links for step in link.steps):
            chains[key] = chains.get(key) or Chain(links, every, within, consecutive, event[0])
            chains[key].arrive(event)
        send(run, event)
        wanted = [
            (
                1,
                *(
                    taken[n][at][4] if len(taken.get(n, ())) >= max(1, -at) else None
                    for n in names
                    for at in picks.values()
                ),
            )
            for chain in chains.values()
            for taken in chain.matches
        ]
        assert Counter(map(tuple, run.out)) == Counter(wanted), (texts, event)


def random_tree(random, names):
    if len(names) == 1:
        return Step(names[0], random.randint(1, 2), random.choice(["", "odd"]))
    cut = random.randrange(1, len(names))
    return random.choice(["->", "->", "and", "or"]), random_tree(random, names[:cut]), random_tree(random, names[cut:])


def spelled(tree):
    return tree.text if isinstance(tree, Step) else f"({spelled(tree[1])} {tree[0]} {spelled(tree[2])})"


def steps_of(tree):
    return [tree] if isinstance(tree, Step) else steps_of(tree[1]) + steps_of(tree[2])


@pytest.mark.parametrize(("seed", "engine"), SEEDS[90:])
def test_every_combination_comes_out_once(seed, engine):
    random = Random(seed)
    names = "abcd"[: random.randint(2, 4)]
    tree, events, within = random_tree(random, names), random_events(random, 22), random.randint(2, 9)
    equal = [random.sample(names, 2) for _ in range(random.randint(0, 2))]
    run = pattern(
        engine,
        template=spelled(tree),
        conditions={step.name: step.condition for step in steps_of(tree)},
        predicate=" and ".join(f"{a}.k == {b}.k" for a, b in equal),
        match="all",
        within=within,
        field=random.choice(["t", ""]),
        exclusive=True,
        fields={name: f"{name}.id" for name in names},
    )
    for event in events:
        send(run, event)
    wanted = [
        tuple(map(match.get, names))
        for match in combinations(tree, events)
        if events[max(match.values())][0] - events[min(match.values())][0] < within
        and all(a in match and b in match and events[match[a]][2] == events[match[b]][2] for a, b in equal)
    ]
    assert Counter(map(tuple, run.out)) == Counter(wanted)
