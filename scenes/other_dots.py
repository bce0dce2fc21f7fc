from knn.visual.motion import in_turn, vanish
from knn.visual.scene import LessonScene
from knn.visual.signals import Choice
from knn.visual.style import SMALL_MAPS
from scenes.figures.other_dots import LEFT_HALF, RIGHT_HALF, ResampledMap, cycle_training_sets


class OtherDots(LessonScene):
    """Across training sets, a small k has high variance and a large k has high bias."""

    def construct(self) -> None:
        facts, training_set = self.facts, Choice(0)
        small_k = ResampledMap(facts, 1, SMALL_MAPS[0], LEFT_HALF, training_set)
        large_k = ResampledMap(facts, facts.ks[-1], SMALL_MAPS[-1], RIGHT_HALF, training_set)
        self.add(*small_k.parts, *large_k.parts)

        self.at("pair", small_k.fill_half(), large_k.fill_half())
        self.through("afresh", cycle_training_sets(facts, training_set))
        self.at(
            "variance",
            small_k.show_only_traces(),
            large_k.show_only_traces(),
            large_k.set_trace_opacity(0.35),
            small_k.show_verdict(self.words("variance")),
        )
        self.at("steady", large_k.set_trace_opacity(1), small_k.set_trace_opacity(0.35))
        if not self.has_cue("best", "bias", "both"):
            self.at("compare", small_k.set_trace_opacity(1))
            return
        self.at(
            "best",
            in_turn(
                small_k.hide(),
                large_k.fill_frame(),
                large_k.show_best_boundary(self.words("best")),
                overlap=0.1,
            ),
        )
        self.at(
            "bias",
            large_k.shade_biased_cells(self.words("misses")),
            large_k.show_verdict(self.words("bias")),
        )
        self.at("both", in_turn(vanish(*large_k.tags), large_k.fill_half(), small_k.restore()))
