"""What `crawler serve` adds to a library: schedules, webhooks, scrapes and jobs. It knows nothing of HTTP routes."""
