"""Kafka: clients, topics, group membership and sending."""
