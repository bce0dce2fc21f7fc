from knn.visual.scene import LessonScene
from scenes.figures.reference_card import Card


class ReferenceCard(LessonScene):
    """A printable summary. Its last frame is also saved as an image."""

    def construct(self) -> None:
        card = Card(self.facts, self.words("title"))
        distance, vote, average = card.add_steps(
            [self.words(name) for name in ("distance", "vote", "average")], self.words("nearest")
        )
        small, middle, large = card.add_maps(
            [self.words("small"), self.words("between"), self.words("large")]
        )
        cost, scale, choose = card.add_advice(
            [self.words(name) for name in ("cost", "scale", "choose")]
        )
        card.view.shot.set(card.compute_shot([distance]))
        self.add(card.title, distance)

        self.at("distance")
        self.at("vote", card.show_entry(vote, group=[vote, average]))
        self.at("average", card.show_entry(average))
        self.at("small", card.show_entry(small, group=[small, large]))
        self.at("large", card.show_entry(middle), card.show_entry(large))
        self.at("cost", card.show_entry(cost, group=[cost, scale, choose]))
        self.at("scale", card.show_entry(scale))
        self.at("choose", card.show_entry(choose))
        self.close(card.show_all(), cue="whole")
