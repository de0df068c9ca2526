"""A limit on arrivals at an open link from one address. The address stays in memory, hashed."""

from django.conf import settings
from django.core.cache import cache
from django.http import HttpRequest
from django.utils.crypto import salted_hmac

# For each server process. A lecture hall behind one address stays far below it.
MOST_ARRIVALS, WITHIN_SECONDS = 3000, 600


def is_flooding(request: HttpRequest) -> bool:
    address = request.META.get("REMOTE_ADDR", "")
    if settings.SECURE_PROXY_SSL_HEADER:  # The last entry is our own proxy's word.
        address = request.META.get("HTTP_X_FORWARDED_FOR", address).rpartition(",")[2].strip()
    key = salted_hmac("arrivals", address, algorithm="sha256").hexdigest()
    cache.add(key, 0, WITHIN_SECONDS)
    try:
        return cache.incr(key) > MOST_ARRIVALS
    except ValueError:  # The count has just expired.
        return False
