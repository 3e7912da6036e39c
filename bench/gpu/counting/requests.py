"""Counts the GPU's work for one request."""

import collections
import json

from .emulator import Profile, Totals, profiled, totals, totals_beyond
from .match import PLAYERS, Match
from .programs import CountError, Json, run


def figures(sums: Totals, items: int) -> Json:
    return {
        "warp_instructions_per_item": round(sums["warp_instructions"] / items, 1),
        "active_lanes": round(sums["lane_instructions"] / max(sums["warp_instructions"], 1), 2),
        "launches": sums["launches"],
        "sectors_per_item": round(sums["global_sectors"] / items, 1),
        "local_accesses_per_item": round(sums["local_accesses"] / items, 1),
    }


def figures_by_kernel(launches: list[Json], items: int) -> Json:
    kernels = collections.defaultdict(list)
    for launch in launches:
        kernels[launch["kernel"]].append(launch)
    return {kernel: figures(totals(own), items) for kernel, own in kernels.items()}


def success_fraction(command: str, response: Json) -> float:
    """Of shots that do damage, pairs that see or trials that hit: it shows that work is real."""
    if command == "sight":
        return sum(len(view.get("visible", [])) for view in response["views"]) / (PLAYERS * PLAYERS)
    results = response["results" if command == "fire" else "estimates"]
    if errors := [result["error"] for result in results if result.get("error")]:
        raise CountError(f"a shot is invalid: {errors[0]}")
    if command == "fire":
        outcomes = response.get("flights") or results
        return sum(bool(outcome.get("damage")) for outcome in outcomes) / len(outcomes)
    return float(sum(result["hit"].get("chance", 0) for result in results)) / len(results)


class RequestCounter:
    def __init__(self, emulator: str, match: Match) -> None:
        self.emulator, self.match = emulator, match
        # The self-check and the level's upload, which every run begins with.
        _, self.start = self.cuda_answer("fire", {"setup": match.setup()})

    def cuda_answer(self, command: str, request: Json) -> tuple[str, Profile]:
        # On one multiprocessor, a launch of this size fills the GPU.
        with profiled(self.emulator, "--multiprocessors", "1") as (emulated, profile):
            line = [*emulated, self.match.level.salvo, command, "--backend", "cuda", "-"]
            response = run(line, json.dumps(request))
        return response, profile

    def count(self, name: str, by_kernel: bool) -> Json:
        command, request, items, item = self.match.workload(name)
        expected = self.match.reference_answer(command, request)
        response, profile = self.cuda_answer(command, request)
        sums = totals_beyond(profile, self.start)
        if sums["launches"] <= 0 or sums["warp_instructions"] <= 0:
            raise CountError(f"{name} did not run on the GPU")
        line = {
            "items": items,
            "item": item,
            "equal": response == expected,
            **figures(sums, items),
            "success_share": round(success_fraction(command, json.loads(expected)), 3),
            **{key: sums[key] for key in ("waits", "upload_bytes", "download_bytes")},
        }
        if by_kernel:
            line["kernels"] = figures_by_kernel(profile.launches[len(self.start.launches) :], items)
        return line
