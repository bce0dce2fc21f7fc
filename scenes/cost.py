from knn.visual.motion import after, appear, in_turn, vanish, write
from knn.visual.scene import LessonScene
from scenes.figures.cost import (
    BruteForceSearch,
    CostPanel,
    KDTreeSearch,
    LargeKDTreeSearch,
    StoredDots,
)


class Cost(LessonScene):
    """Brute force measures a distance to every stored dot; a k-d tree skips most of them."""

    def construct(self) -> None:
        stored = StoredDots(self.facts, self.words("sample"))
        brute_force, tree = BruteForceSearch(stored), KDTreeSearch(stored)
        captions = [self.words(name) for name in ("stored", "measured", "each", "tree-measures")]
        panel = CostPanel(stored, brute_force, captions)
        self.add(stored.dots, stored.many_dots)

        self.at("stored", write(panel.stored))
        self.at("spokes", stored.point.pop_in(), write(panel.measured), brute_force.measure_all())
        if self.has_cue("million"):
            self.at("million", stored.show_many())

        self.at("boxes", brute_force.hide(), stored.show_few(), after(0.8, tree.split_boxes()))
        self.at("skip", tree.skip_far_boxes(), write(panel.with_tree))
        self.at("count", in_turn(tree.measure_remaining(), panel.show_answer()))
        if self.has_cue("big", "dive", "few"):
            large_tree = LargeKDTreeSearch(stored)
            self.at("big", tree.hide(), panel.clear_answer(), stored.show_many())
            self.through("dive", appear(large_tree.boxes, seconds=0.3), large_tree.zoom_in())
            self.at(
                "few", large_tree.measure_remaining(), panel.show_answer(), panel.emphasise_answer()
            )
        self.at("memory", panel.highlight_storage())
        self.close(vanish(*panel.parts))
