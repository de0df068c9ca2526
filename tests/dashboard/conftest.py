import pytest


@pytest.fixture
def owner(django_user_model, client):
    user = django_user_model.objects.create_user("owner")
    client.force_login(user, "django.contrib.auth.backends.ModelBackend")
    return user


@pytest.fixture
def owned(open_study, owner):
    def make(*arguments, **keys):
        study = open_study(*arguments, **keys)
        study.members.create(user=owner, is_owner=True)
        return study

    return make
