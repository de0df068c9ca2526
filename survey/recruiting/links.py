"""The addresses that a researcher hands out."""

from django.conf import settings

from survey.models import Study


def base_url(port: int = 8000) -> str:
    return settings.PUBLIC_URL or f"http://127.0.0.1:{port}"


def study_link(study: Study, base: str = "") -> str:
    return study.design.recruiter.link(
        f"{settings.PUBLIC_URL or base or base_url()}/s/{study.slug}/"
    )
