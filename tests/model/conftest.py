import pytest

from knn.model.facts import Facts


@pytest.fixture
def facts(default_lesson):
    return default_lesson.facts


@pytest.fixture
def create_facts(facts):
    """Return a function that creates the default facts with other stops or `[data]` settings."""

    def create(stops=facts.stops, **data_settings):
        return Facts(facts.data.model_copy(update=data_settings), facts.grey_point, stops)

    return create
