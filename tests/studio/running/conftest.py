from tests.studio.flows import session  # noqa: F401
