"""Write a sample of the current stored format, once: python -m tests.stored.make_sample"""

import gzip
import json
from base64 import b64encode
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from streamtd.pipeline.intake import packed_batches
from streamtd.window.batch import FORMAT_VERSION
from tests.harness.deployment import streamtd
from tests.harness.posts import BRIDGE, FIRE, chatter, delete, follow, post, story
from tests.harness.servers import RedisServer
from tests.harness.stream import NOW, toolkit

EVENTS = [
    *story("fire", FIRE),
    *story("bridge", BRIDGE, hours=30),
    post("denial", hours=30, text="This is fake", reply_to="bridge"),
    post("orphan", hours=30, repost_of="missing"),
    follow("fan", "by-bridge"),
    delete("bridge-1"),
    *chatter(31),
]
IN_THE_TOPIC = [post("fan", "fan", 32, f"Breaking: {BRIDGE}"), post("missing", hours=32, repost_of="bridge")]


def main():
    with TemporaryDirectory() as folder, RedisServer(Path(folder)) as server:
        Path(folder, "labels.csv").write_text("post_id,label\nfire,false\n")
        arguments = ["run", "--input", "-", "--labels", "labels.csv", "--state-dir", "."]
        settings = {"redis.url": server.url, "estimation.compare": "pem-multif"}
        streamtd(*arguments, settings=settings, input="\n".join(map(json.dumps, EVENTS)), cwd=folder)
        client = server.client
        readers = {b"string": client.get, b"set": lambda key: sorted(client.smembers(key))}
        readers[b"hash"] = lambda key: sorted(client.hgetall(key).items())
        keys = {
            key.decode(): [client.type(key).decode(), readers[client.type(key)](key)]
            for key in client.scan_iter()
        }
    decoded = toolkit().decoder.decode([json.dumps(event).encode() for event in IN_THE_TOPIC])
    ((_, batch),) = packed_batches(toolkit().reader, decoded, np.zeros(2, np.uint16), 1, NOW, NOW)
    sample = json.dumps({"redis": keys, "batch": batch}, default=lambda raw: b64encode(raw).decode())
    with Path(__file__).with_name(f"format-{FORMAT_VERSION}.json.gz").open("xb") as file:
        file.write(gzip.compress(sample.encode(), mtime=0))


if __name__ == "__main__":
    main()
