"""Django's settings. docs/deployment.md lists the environment variables."""

from datetime import timedelta
from pathlib import Path

from tropelab.site import environment

ROOT = Path(__file__).parents[2]  # Holds the apps and their templates, installed or not.
APPS = ["survey", "modelruns", "analysis", "dashboard"]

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
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if _public and _public.scheme == "https":  # Through a proxy that says so in this header.
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^health$"]
    SECURE_HSTS_SECONDS = 30 * 24 * 3600

PROLIFIC_API = "https://api.prolific.com/api/v1/"

INSTALLED_APPS = [
    "tropelab.site",
    "tropelab.site.jobs",
    *APPS,
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.common.CommonMiddleware",
    "tropelab.site.middleware.limit_size",
    "tropelab.site.middleware.safe_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "dashboard.interrupted.LoginRequired",
    "django.contrib.messages.middleware.MessageMiddleware",
    "dashboard.repeats.OnceMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "tropelab.site.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ROOT / "templates", ROOT / "tropelab" / "report" / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
DATA_UPLOAD_MAX_MEMORY_SIZE = 10 * 2**20

LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "index"
CSRF_FAILURE_VIEW = "dashboard.interrupted.csrf_failure"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword")
]
# Logins are throttled by account. Addresses are never stored, and a campus may share one.
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_LOCKOUT_PARAMETERS = ["username"]
AXES_CLIENT_IP_CALLABLE = "dashboard.accounts.no_address"
AXES_LOCKOUT_TEMPLATE = "registration/locked.html"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False

# The first asks for throttling by address. The others ask to force HTTPS on subdomains and in
# browsers' preload lists, which is for the domain's owner to decide.
SILENCED_SYSTEM_CHECKS = ["axes.W006", "security.W005", "security.W021"]

STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True  # Serves from the package, so there is no collectstatic step.

TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"private": {"()": "tropelab.site.logs.PrivateFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "private"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},
        **{name: {"level": "INFO"} for name in ("tropelab", *APPS)},
    },
}
