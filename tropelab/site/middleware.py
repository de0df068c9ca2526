"""What happens to a request before Django's own middleware."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]

PARTICIPANTS = "/s/"
LARGEST_PAGE_MB, LARGEST_UPLOAD_MB = 2, 64
POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"


def limit_size(get_response: Handler) -> Handler:
    """Refuses by the declared length, before any of the body is read."""

    def middleware(request: HttpRequest) -> HttpResponse:
        most = LARGEST_PAGE_MB if request.path_info.startswith(PARTICIPANTS) else LARGEST_UPLOAD_MB
        if int(request.META.get("CONTENT_LENGTH") or 0) > most * 2**20:
            message = f"That is more than the limit of {most} MB, and nothing was stored."
            return HttpResponse(message, "text/plain", status=413)
        return get_response(request)

    return middleware


def safe_headers(get_response: Handler) -> Handler:
    """For every page that does not set its own."""

    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.setdefault("Content-Security-Policy", POLICY)
        # Back must not bring up a form whose values have since been saved over.
        response.setdefault("Cache-Control", "private, no-store")
        return response

    return middleware
