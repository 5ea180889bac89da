"""Feed Bluesky's Jetstream into streamtd. Needs `pip install kafka-python websockets`."""

import argparse
import json
import sys
import time
from pathlib import Path
from urllib.parse import urlencode

from kafka import KafkaProducer
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

COLLECTIONS = ["app.bsky.feed.post", "app.bsky.feed.repost", "app.bsky.graph.follow"]
OVERLAP_MICROSECONDS = 5_000_000  # Resume a little early: streamtd counts a repeat once.


def relay(url: str, producer: KafkaProducer, topic: str, scope: str, cursor: Path) -> None:
    query: dict[str, object] = {"wantedCollections": COLLECTIONS}
    if cursor.exists():
        query["cursor"] = int(cursor.read_text()) - OVERLAP_MICROSECONDS
    unconfirmed, confirmed_at = [], 0.0
    with connect(f"{url}?{urlencode(query, doseq=True)}") as jetstream:
        while True:
            payload = jetstream.recv(decode=False)
            message = json.loads(payload)
            # The payload goes as it is. Keyed by account, a post and its delete stay in order.
            key, headers = message["did"].encode(), [("scope", scope.encode())]
            unconfirmed.append(producer.send(topic, payload, key, headers))
            if time.monotonic() - confirmed_at > 1:
                for sent in unconfirmed:
                    sent.get()  # Raises if Kafka did not take it, so the cursor never passes a lost post.
                draft = cursor.with_suffix(".new")
                draft.write_text(str(message["time_us"]))
                draft.replace(cursor)
                unconfirmed, confirmed_at = [], time.monotonic()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="a Jetstream server: wss://HOST/subscribe")
    parser.add_argument("--broker", default="127.0.0.1:9092")
    parser.add_argument("--topic", default="streamtd.events")
    parser.add_argument("--scope", default="bluesky")
    parser.add_argument("--cursor", type=Path, default="jetstream.cursor", help="remembers where to resume")
    options = parser.parse_args()
    kafka = KafkaProducer(bootstrap_servers=options.broker, acks="all", linger_ms=20)
    while True:
        try:
            relay(options.url, kafka, options.topic, options.scope, options.cursor)
        except (WebSocketException, OSError) as error:
            print(f"reconnecting: {error}", file=sys.stderr)
            time.sleep(1)
