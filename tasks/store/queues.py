"""The queues, most urgent first."""

LIVE = "live"
BULK = "bulk"
DELIVERY = "delivery"
QUEUES = (LIVE, DELIVERY, BULK)
