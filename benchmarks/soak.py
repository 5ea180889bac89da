"""Memory over many windows of ever new accounts, follows and texts: python -m benchmarks.soak"""

import argparse
import random
from collections.abc import Iterator

from benchmarks.services import services
from tests.harness.posts import follow, story
from tests.harness.servers import wait_until

STORIES = 2500  # In each one-hour window, of 20 events each.


def _window(hour: int, chance: random.Random) -> Iterator[dict[str, object]]:
    for number in range(STORIES):
        name = f"{hour}.{number}"
        text = " ".join("".join(chance.choices("bcdfgklmprstaeiou", k=7)) for _ in range(9))
        yield from story(name, text, reposts=17, hours=hour + number / STORIES)
        yield from (follow(f"by-{name}-{n}", f"by-{name}") for n in range(2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--windows", type=int, default=40)
    chance, windows = random.Random(0), parser.parse_args().windows
    with (
        services() as running,
        running.deployment(**{"window.length": "1h", "window.retention": "2h"}) as deployment,
    ):
        worker = deployment.start().ready()
        print("| Windows | Process, MB | Redis, MB |\n|---|---|---|")
        for hour in range(windows):
            deployment.send(_window(hour, chance), lambda position: position // 100 % 6)
            wait_until(lambda hour=hour: worker.metric("events_total") >= (hour + 1) * STORIES * 20)
            if hour % 5 == 4:
                process, redis = (
                    worker.metric("process_resident_memory_bytes"),
                    running.redis.client.info()["used_memory"],
                )
                print(f"| {hour + 1} | {process / 1e6:.0f} | {redis / 1e6:.0f} |", flush=True)


if __name__ == "__main__":
    main()
