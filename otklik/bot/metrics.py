"""What `/metrics` reports. No label takes its value from a visitor."""

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector

registry = CollectorRegistry()
ProcessCollector(registry=registry)

replies = Counter("otklik_replies", "Replies given", ["channel", "kind"], registry=registry)
ratings = Counter("otklik_ratings", "Ratings received", ["rating"], registry=registry)
requests = Counter("otklik_http_requests", "HTTP requests answered", ["route", "status"], registry=registry)
request_seconds = Histogram("otklik_http_request_seconds", "Time to answer a request", ["route"], registry=registry)
telegram_errors = Counter("otklik_telegram_errors", "Failed calls to Telegram", ["error"], registry=registry)
