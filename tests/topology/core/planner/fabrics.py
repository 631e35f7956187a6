"""Small fabrics for the tests of the analyses, and the safety rule worked out the long way."""

from functools import cache
from itertools import chain, combinations, product

from hypothesis import strategies as st

from topology.core.capacity.engine import Engine
from topology.core.fabric import Device, Link, Topology
from topology.core.failures import Scenario
from topology.core.generate import Design, generate
from topology.core.management import surviving_instances


def clos(leaves=4, spines=4, hosts=4, *, rates=None, needs=None, **fields):
    """`rates` changes uplinks by (leaf, spine), 0 removing one. `needs` is by failure name. Leaf ports: up1, up2…"""

    def needs_of(name):
        return {kind: tuple(names.split()) for kind, names in (needs or {}).get(name, {}).items()}

    roles = {f"spine{s}": "spine" for s in range(1, spines + 1)}
    cables = []
    for leaf in range(1, leaves + 1):
        roles[f"leaf{leaf}"] = "leaf"
        for host in range(1, hosts + 1):
            roles[f"gpu{leaf}{host}"] = "compute"
            cables.append((f"gpu{leaf}{host}", "1", f"leaf{leaf}", str(host), 400))
        for s in range(1, spines + 1):
            cables.append(
                (f"leaf{leaf}", f"up{s}", f"spine{s}", str(leaf), (rates or {}).get((leaf, s), 400))
            )
    devices = tuple(Device(name, role, needs_of(f"device:{name}")) for name, role in roles.items())
    links = tuple(
        Link(*cable, needs_of(f"link:{cable[0]}:{cable[1]}")) for cable in cables if cable[4] != 0
    )
    return Engine(Topology("test", devices, links, **fields))


@cache
def designed(kind, nodes, **fields):
    return Engine(generate(Design(kind, nodes, **fields)))


def spines(*numbers):
    return [f"device:spine{number}" for number in numbers]


def of_role(engine, role):
    return [device.failure_name for device in engine.fabric.devices if device.role == role]


def failing(*names):
    return Scenario(failed=frozenset(names))


def parts_of(names):
    return map(
        frozenset,
        chain.from_iterable(combinations(names, size) for size in range(1, len(names) + 1)),
    )


def plain_rule(engine, floor, reserved=(), present=None):
    """A function that says whether one state, and it with any reserved failure, keeps to the rule."""

    @cache
    def holds(failed):
        scenario = (present or Scenario()).failing(failed)
        impact = engine.impact(scenario, floor, thorough=True)
        return impact.verdict in ("healthy", "degraded") and all(
            surviving_instances(engine, scenario).values()
        )

    return lambda failed: holds(failed) and all(holds(failed | {name}) for name in reserved)


@st.composite
def uneven_fabrics(draw):
    count = draw(st.integers(3, 5))
    places = st.tuples(st.integers(1, 3), st.integers(1, count))
    racks = {name: {"rack": draw(st.sampled_from("abc"))} for name in spines(*range(1, count + 1))}
    return clos(
        leaves=draw(st.sampled_from([2, 4])),
        spines=count,
        hosts=draw(st.integers(1, 4)),
        rates=draw(st.dictionaries(places, st.sampled_from([0, 100, 200]), max_size=2)),
        needs=racks,
        routing=draw(st.sampled_from(["ecmp", "ecmp", "adaptive"])),
    )


@cache
def rails_joined_at_the_cores(pods=3, rails=6, planes=4):
    """Each leaf has spines of its own, and a core joins all the rails of its plane."""
    roles, cables = {}, []
    for pod, rail, plane in product(range(pods), range(rails), range(planes)):
        host, leaf, spine = f"gpu{pod}-{plane}", f"leaf{pod}-{rail}", f"spine{pod}-{rail}-{plane}"
        roles |= {host: "compute", leaf: "leaf", spine: "spine", f"core{plane}": "core"}
        cables += [(host, leaf), (leaf, spine), (spine, f"core{plane}")]
    links = tuple(Link(a, b, b, a, 400) for a, b in cables)
    return Engine(Topology("rails", tuple(Device(*each) for each in roles.items()), links))
