from tests.faults.conftest import tiny_model  # noqa: F401
from tests.serving.conftest import serve  # noqa: F401
