"""Where tasks are performed: in child processes here, or on other machines through NATS."""
