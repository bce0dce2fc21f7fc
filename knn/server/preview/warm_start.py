"""Starts the render workers on import.

A build's process imports this before `builder`, so that its own imports and theirs overlap.
"""

import os

from knn.render.pool import prestart_workers

# One runs the scene, and one encodes its segments. A draft has too little encoding for more.
WORKER_COUNT = min(2, os.process_cpu_count() or 1)

prestart_workers(WORKER_COUNT)
