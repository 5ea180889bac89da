"""A broker and a store that live in the process, and keep the same contracts as Kafka and Redis."""
