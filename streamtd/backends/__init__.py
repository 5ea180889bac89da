"""All I/O: Kafka, Redis, the embedded server and files."""
