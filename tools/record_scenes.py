"""Records the digests of the bundled scenes. Run it after changing a file in scenes/."""

import json

from knn.core.files import write_atomic
from knn.core.project import BUNDLED
from knn.render.bundled_scenes import DIGESTS_FILE, compute_source_digest

if __name__ == "__main__":
    digests = {scene: compute_source_digest(BUNDLED, scene) for scene in BUNDLED.list_scene_names()}
    write_atomic(DIGESTS_FILE, f"{json.dumps(digests, indent=1)}\n".encode())
    print(DIGESTS_FILE)
