from knn.visual.motion import after, appear, vanish
from knn.visual.scene import LessonScene
from scenes.figures.regression import FarmForecast, RoadForecast


class Regression(LessonScene):
    """Regression averages the neighbours' values, and k controls how smooth the fit is."""

    def construct(self) -> None:
        weather = self.facts.weather
        farm = FarmForecast(weather, self.words("farm"), self.words("degrees"))
        verdicts = [self.words(name) for name in ("jumpy", "smooth", "flat")]
        axis_names = self.words("along"), self.words("temperature")
        road = RoadForecast(weather, axis_names, self.words("degrees"), verdicts)
        small_k, middle_k, large_k = weather.road_ks
        self.add(farm.stations, farm.farm)

        self.at("stations", after(0.4, farm.show_readings()), after(1.5, appear(farm.forecast)))
        self.at("nearest", farm.find_nearest())
        self.at("readings", farm.collect_readings())
        self.at("average", farm.average_readings(self.words("average")))
        self.at("formula", farm.show_formula(self.words("name")))

        self.at("road", vanish(*farm.parts), road.show())
        self.through("window", road.slide_window())
        self.at("jumpy", road.refit(small_k))
        self.at("smooth", road.refit(middle_k))
        self.at("flat", road.refit(large_k))
        self.close(vanish(road.axes, road.readouts))
