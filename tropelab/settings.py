"""Django's settings. docs/settings.md lists the environment variables."""

from tropelab import environment

DEBUG = environment.flag("TROPELAB_DEBUG")
SECRET_KEY = environment.secret_key()
DATABASES = {"default": environment.database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

_redis = environment.url("REDIS_URL", ("redis", "rediss"), "redis://host:6379/0")
REDIS_URL = _redis.geturl() if _redis else None
BROKER_OPTIONS = {"socket_connect_timeout": 3, "socket_keepalive": True}

_public = environment.public_url()
PUBLIC_URL = f"{_public.scheme}://{_public.netloc}" if _public else None
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if _public and _public.hostname:
    ALLOWED_HOSTS.append(_public.hostname)

PROLIFIC_API = "https://api.prolific.com/api/v1/"

INSTALLED_APPS = [
    "tropelab",
    "tropelab.jobs",
    "tropelab.survey",
    "tropelab.modelruns",
    "tropelab.analysis",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.common.CommonMiddleware",
]
ROOT_URLCONF = "tropelab.urls"
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True}]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Serves from the package, so there is no collectstatic step.

TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "tropelab.logs.PrivateFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        "tropelab": {"level": "INFO"},
    },
}
