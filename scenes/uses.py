from knn.visual.motion import after, appear, vanish
from knn.visual.scene import LessonScene
from scenes.figures.uses import FilmRatings, MachineDiagnosis
from scenes.figures.uses_scribble import DigitRecognition


class Uses(LessonScene):
    """Film ratings, machine vibrations and a scanned digit are each treated as feature vectors."""

    def construct(self) -> None:
        facts = self.facts
        films = FilmRatings(facts.ratings, self.words("film"), self.words("you"))
        kind_names = [self.words(name) for name in ("healthy", "bearing", "bolt")]
        axis_names = self.words("slow"), self.words("fast")
        machine = MachineDiagnosis(facts.vibrations, self.words("now"), kind_names, axis_names)
        digit = DigitRecognition(facts.handwriting)
        self.add(films.table)

        self.at("ratings", after(0.4, appear(films.headings)), after(1.2, films.fill_ratings()))
        self.at("viewers", films.plot_viewers())
        self.at("alike", films.find_neighbours())
        self.at("borrow", films.predict_rating())

        self.at("vibration", vanish(*films.parts), machine.show())
        self.at("recordings", machine.plot_recordings())
        self.at("fault", machine.find_nearest())

        self.at("scan", vanish(*machine.parts), appear(digit.scan))
        self.at("pixels", digit.flatten_pixels(self.words("pixels")))
        self.at("neighbours", digit.find_nearest(self.words("nearest")))
        self.at("reading", digit.predict_digit())
        self.close(vanish(*digit.result_parts))
