"""MQTT and Kafka. A client library is imported only when a flow is bound to its kind of broker."""
