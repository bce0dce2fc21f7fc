from knn.visual.motion import after, in_turn, vanish, write
from knn.visual.scene import LessonScene
from scenes.figures.dimensions import BoxReadouts, EdgeChart, FeatureSpace


class Dimensions(LessonScene):
    """With many features, a box around a few of the dots spans nearly all of each axis."""

    def construct(self) -> None:
        example = self.facts.dimensionality
        _, ten, hundred, thousand = example.features
        space = FeatureSpace(example)
        readouts = BoxReadouts(space, self.words("edge"), self.words("held"), self.words("out-of"))
        chart = EdgeChart(
            space, self.words("edge-axis"), self.words("features"), self.words("edge")
        )
        self.add(space.dots, space.frame)

        self.at("line", after(0.4, write(readouts.feature_count)))
        self.at("stretch", in_turn(space.zoom_in(), space.grow_box(1), write(readouts.box)))
        self.at("tiny", space.zoom_out())
        self.at("square", readouts.shift_right(), readouts.add_feature(2))
        self.at("cube", readouts.add_feature(3))

        self.at("bars", space.hide(), vanish(*readouts.parts), chart.show())
        self.at("ten", chart.extend_to(ten))
        self.at("hundred", chart.extend_to(hundred))
        self.at("whole", chart.mark_full_range(self.words("whole")))
        self.at("thousand", chart.extend_to(thousand))
        self.at("name", chart.show_name(self.words("name")))
        self.close(vanish(*chart.annotations))
