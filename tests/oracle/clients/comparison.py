"""Sets what a real client did beside what mcptriage said."""

import json
from collections.abc import Iterator
from dataclasses import dataclass

from clients import Client
from sides import Mcptriage, Outcome, RealClient, is_fine
from witness import Json

# These members put the fault in the config, where it may cost the other servers too.
CONFIG_FAULTS = {"entry", "set", "drop", "rename", "key"}


@dataclass(frozen=True)
class Comparison:
    client: str
    scenario: str
    subject: str
    real: str
    ours: str
    agrees: bool
    falsely_fine: bool = False

    def __str__(self) -> str:
        mark = "agree " if self.agrees else "MISSED" if self.falsely_fine else "DIFFER"
        return f"{mark} {self.client} | {self.scenario} | {self.subject} | real: {self.real} | ours: {self.ours}"


def compare(real: RealClient, ours: Mcptriage, client: Client, group: list[Json]) -> list[Comparison]:
    outcomes = zip(group, real.recall(client, group), ours.run(client, group), strict=True)
    return [found for scenario, did, said in outcomes for found in comparisons(client, scenario, did, said)]


def comparisons(client: Client, scenario: Json, real: Outcome, ours: Outcome) -> Iterator[Comparison]:
    def verdict(subject: str, did: str, said: str, may_fail: bool) -> Comparison:
        agrees = is_fine(did) == is_fine(said) or (may_fail and said.startswith("failed"))
        return Comparison(client.id, scenario["name"], subject, did, said, agrees, is_fine(said) and not is_fine(did))

    yield verdict("verdict", real.server, ours.server, scenario.get("may_fail", False))
    if scenario.keys() & CONFIG_FAULTS:
        yield verdict("the sound server beside it", real.neighbour, ours.neighbour, may_fail=False)
    for topic in scenario.get("compare", []):
        for name in {**real.seen[topic], **ours.seen[topic]}:
            did, said = (json.dumps(side.seen[topic].get(name)) for side in (real, ours))
            yield Comparison(client.id, scenario["name"], f"{topic} {name}", did, said, did == said)
