"""Server CPU per relay turn: Trip beside Google ADK, LangGraph and Apache Burr.

Servers take their rounds in rotation, so a busy moment on the machine falls on all. Each customer
sends the next message as soon as the last is answered. That lets commits share a disk flush, which
helps Trip and Burr most; `--conversations 1` shows a turn that shares nothing. Conversations are
short, which helps the peers whose cost grows. Each file in `peers/` says how its peer is set up.

To profile, add to `--quick` either `--cprofile FILE`, or a command to run beside the last round:
`--attach "py-spy record --gil --threads --output trip.svg --pid {pid}"`.
"""

import argparse
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from statistics import median

import uvloop

from tests.benchmarks.harness import profiled
from tests.benchmarks.harness.relay import Contestant
from tests.benchmarks.harness.report import spread, target
from tests.benchmarks.harness.servers import ROOT, new_bench

PEERS = {
    "adk": ("ADK", "google-adk"),
    "langgraph": ("LangGraph", "langgraph"),
    "burr": ("Burr", "apache-burr"),
}
MODES = {"documented": "as documented", "best": "at its best"}
TARGETS = (
    ("ADK as documented", 0.1, ""),
    ("LangGraph at its best", 0.5, ""),
    ("Burr as documented", 0.5, ""),
    ("Burr at its best", 1, ""),
    ("Burr at its best", 0.5, " (the aim)"),
)
LATE_TURN = 1000


def arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--peers", nargs="*", choices=PEERS, default=list(PEERS), help="default: all")
    add("--quick", action="store_true", help="Trip alone, in longer rounds, without turn 1,000")
    add("--conversations", type=int, default=100)
    add("--rounds", type=int, default=5)
    add("--turns", type=int, help="of each conversation in a round; default: 10, or 20 if quick")
    add("--delay", type=float, default=0, help="seconds that the specialist takes")
    add("--growth", action="store_true", help="take the peers to turn 1,000 too (minutes)")
    add("--cprofile", type=Path, metavar="FILE", help="profile Trip's measured turns")
    add("--attach", metavar="COMMAND", help="run beside Trip's last round; {pid} is Trip's")
    args = parser.parse_args()
    args.peers = [] if args.quick else args.peers
    args.turns = args.turns or (20 if args.quick else 10)
    return args


@contextmanager
def cprofiled(server):
    server.process.send_signal(signal.SIGUSR1)
    yield
    server.process.send_signal(signal.SIGUSR2)


@contextmanager
def attached(command, server):
    with subprocess.Popen(shlex.split(command.replace("{pid}", str(server.process.pid)))) as tool:
        try:
            yield
        finally:
            tool.send_signal(signal.SIGINT)


def pinned(peer):
    lines = (ROOT / f"tests/benchmarks/peers/{peer}.txt").read_text().splitlines()
    return next(line for line in lines if line.startswith(f"{PEERS[peer][1]}=="))


async def enter(bench, args):
    if args.cprofile:
        program = (sys.executable, "-P", profiled.__file__, args.cprofile.absolute())
        servers = {"Trip": await bench.trip(program=program)}
    else:
        servers = {"Trip": await bench.trip()}
    for peer in args.peers:
        for mode, words in MODES.items():
            servers[f"{PEERS[peer][0]} {words}"] = await bench.peer(peer, mode)
    return {name: Contestant(bench, server) for name, server in servers.items()}


async def race(contestants, args):
    names, samples = list(contestants), {name: [] for name in contestants}
    for number in range(args.rounds):
        first = number % len(names)
        for name in names[first:] + names[:first]:
            watched = nullcontext
            if name == "Trip" and args.cprofile:
                watched = cprofiled
            elif name == "Trip" and args.attach and number == args.rounds - 1:
                watched = partial(attached, args.attach)
            samples[name].append(
                await contestants[name].round(args.conversations, args.turns, args.delay, watched)
            )
    return samples


async def grow(contestants, args):
    growth = {}
    for name, contestant in contestants.items():
        if args.growth or (name == "Trip" and not args.quick):
            growth[name] = await contestant.growth(1, 2 * args.rounds - 1, LATE_TURN)
    return growth


def report(samples, growth, journals, args):
    print(
        f"{args.conversations} conversations, {args.rounds} rounds of turns 2-{args.turns + 1}; "
        f"median (least-most). {' '.join(map(pinned, args.peers))}"
    )
    row = "{:<25}{:<26}{:<22}{:<22}{}".format
    print(row("", "server CPU, µs a turn", "Trip's share of it", "turns a second", "journal"))
    shares = {}
    for name, own in samples.items():
        shares[name] = [a.cpu / b.cpu for a, b in zip(samples["Trip"], own, strict=True)]
        cpu, rates = zip(*own, strict=True)
        share = "" if name == "Trip" else spread(shares[name], digits=2)
        print(row(name, spread(cpu, 1e6), share, spread(rates), journals[name]))
    for name, (early, late) in growth.items():
        print(
            f"{name}, one conversation alone: {early * 1e6:,.0f} µs at turn 10, "
            f"{late * 1e6:,.0f} µs past turn {LATE_TURN:,} ({late / early:.2f} times)"
        )
    print("Every reply, synchronous=FULL, and every transcript after kill -9: checked.")
    for name, most, note in TARGETS:
        if name in shares:
            target(f"CPU a turn against {name}{note}", median(shares[name]), most)
    if "Trip" in growth:
        early, late = growth["Trip"]
        target(f"turn {LATE_TURN:,} against turn 10", late / early, 1.2)


async def main(args):
    async with new_bench() as bench:
        contestants = await enter(bench, args)
        samples = await race(contestants, args)
        growth = await grow(contestants, args)
        journals = {name: await contestant.verify() for name, contestant in contestants.items()}
    report(samples, growth, journals, args)


if __name__ == "__main__":
    uvloop.run(main(arguments()))
