"""The HTTP service. Its defaults stand here, where the command finds them without FastAPI."""

PORT = 8000
MAX_BYTES = 2**20
MAX_WORK = 50_000
MAX_QUEUE = 128
