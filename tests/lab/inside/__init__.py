"""Code that runs in the client container, the only place that has kazoo and confluent-kafka."""
