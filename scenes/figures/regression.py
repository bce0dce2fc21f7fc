"""Two regression examples: thermometers around a farm, and a window sliding along a road."""

from collections.abc import Iterator, Sequence

import numpy as np
from manim import Animation

from knn.visual.axes import build_axis_lines
from knn.visual.data import Bounds, Floats, Ints, WeatherExample, find_neighbours, format_value
from knn.visual.drawing import Drawing, Piece, fade_pieces
from knn.visual.formulas import AVERAGE
from knn.visual.marks import build_diamond
from knn.visual.motion import (
    after,
    appear,
    ease,
    in_turn,
    interpolate_points,
    stagger,
    together,
    vanish,
    write,
)
from knn.visual.paths import (
    build_dashes,
    build_outline,
    build_polylines,
    build_rectangles,
    build_rounded_outline,
    build_segments,
    circle,
)
from knn.visual.signals import Choice, Signal
from knn.visual.stage import Viewport
from knn.visual.style import FRAME, Area, Layer, style, xy
from knn.visual.text import Formula, Label, rotate_text, typeset_formula, words

MAP_AREA = Area(FRAME.left, 0.9, FRAME.bottom, FRAME.top)
BARS_AREA = Area(1.6, 6.6, -1.75, 2.6)
ROAD_AREA = Area(-6.2, 6.7, -2.0, 2.9)
TUBE_SIZE, BULB_RADIUS = xy(0.09, 1.0), 0.19


class FarmForecast:
    """Weather stations as thermometers. The nearest readings become bars, and are averaged."""

    def __init__(self, weather: WeatherExample, name: str, unit: str) -> None:
        self.weather, self.name, self.unit = weather, name, unit
        self.neighbours = np.sort(weather.neighbours)
        self.view = view = Viewport(weather.window, FRAME)
        view.shot.set(view.compute_shot(weather.stations, within=Area(-6, 6, -2.2, 2.75), margin=0))
        self.search_progress = Signal(0.0)
        self.flight_progress = Signal(0.0)
        self.average_progress = Signal(0.0)
        self.reading_opacity = Signal(0.0)
        self.stations = view.drawing(self._build_stations)
        self.farm = view.drawing(self._build_farm)
        self.forecast, self.bars = view.drawing(self._build_forecast), Drawing(self._build_bars)
        self.map_parts = [self.stations, self.farm, self.forecast]
        self.parts = [*self.map_parts, self.bars]

    def show_readings(self) -> Animation:
        return self.reading_opacity.to(1, 0.5)

    def find_nearest(self) -> Animation:
        bounds = Area(-5.7, -0.7, -2.15, 2.3)
        zoom_in = self.view.look_at(
            self.weather.stations[self.neighbours],
            area=MAP_AREA,
            within=bounds,
            margin=0,
            seconds=1.2,
        )
        return together(zoom_in, self.search_progress.to(1, 1.2))

    def collect_readings(self) -> Animation:
        """Move the mercury column of each nearest station's thermometer into a bar chart."""
        return together(
            appear(self.bars, seconds=0.1), self.flight_progress.to(1, 2.2, eased=False)
        )

    def average_readings(self, name: str) -> Animation:
        """Level the neighbours' temperature bars to their mean, and show "`name`: mean"."""
        text = f"{name}: {self._format_reading(self.weather.forecast)}"
        self.parts.append(
            Label(text, xy(BARS_AREA.centre_x, 3.25), size=44, bold=True, max_width=5.8)
        )
        return in_turn(self.average_progress.to(1, 1.3), write(self.parts[-1]))

    def show_formula(self, name: str) -> Animation:
        weather, centre_x = self.weather, MAP_AREA.centre_x
        total = " + ".join(format_value(reading) for reading in weather.readings[self.neighbours])
        calculation = f"= ({total}) / {len(self.neighbours)} = {format_value(weather.forecast)}"
        name_and_formula = (
            Label(name, xy(centre_x, 3.2), size=56, bold=True, max_width=7),
            Formula(AVERAGE, xy(centre_x, 1.1), 100),
            Drawing(self._build_symbols),
        )
        self.parts += [*name_and_formula, Formula(calculation, xy(centre_x, -1.55), 76)]
        return in_turn(
            vanish(*self.map_parts, seconds=0.35),
            write(*name_and_formula),
            after(0.4, write(self.parts[-1])),
        )

    def _build_symbols(self) -> Iterator[Piece]:
        """Yield the symbols y_1, y_2, … on the neighbours' bars, and y-hat beside their mean."""
        weather, slot_width = self.weather, BARS_AREA.width / len(self.neighbours)
        for slot in range(len(self.neighbours)):
            position = xy(BARS_AREA.left + (slot + 0.5) * slot_width, BARS_AREA.bottom + 0.75)
            yield from typeset_formula(f"y_{slot + 1}", position, 84)[""]
        mean_height = BARS_AREA.height * weather.forecast / weather.readings[self.neighbours].max()
        position = xy(BARS_AREA.left - 0.4, BARS_AREA.bottom + mean_height)
        yield from typeset_formula("point(hat(y))", position, 84)[""]

    def _format_reading(self, value: float) -> str:
        return f"{format_value(value)} {self.unit}"

    def _compute_mercury_corners(self, station: int) -> Floats:
        """Return two opposite corners of the mercury column in the thermometer of `station`."""
        weather, position = self.weather, self.view.at(self.weather.stations[station])
        fraction = weather.readings[station] / weather.readings.max()
        return position + TUBE_SIZE * [xy(-0.55, 0), xy(0.55, 0.95 * fraction)]

    def _build_stations(self) -> Iterator[Piece]:
        colours, weather = style.colours, self.weather
        farm = self.view.at(weather.farm)
        for station, position in enumerate(self.view.at(weather.stations)):
            tube = build_rounded_outline(
                Area.from_points(position + TUBE_SIZE * [xy(-1.3, 0), xy(1.3, 1.05)]), 0.11
            )
            reading = self._format_reading(weather.readings[station])
            side = 1 if position[0] > farm[0] else -1
            pieces = [
                Piece(tube, colours.background, colours.muted, 2.5, layer=Layer.DOTS),
                Piece(
                    build_rectangles(*self._compute_mercury_corners(station)),
                    colours.ink,
                    layer=Layer.MARKS,
                ),
                Piece(circle(position, BULB_RADIUS), colours.ink, layer=Layer.MARKS),
                *words(
                    reading,
                    position + xy(0.3 * side, 0.55),
                    "left" if side > 0 else "right",
                    size=32,
                    bold=True,
                    opacity=self.reading_opacity(),
                ),
            ]
            if station in self.neighbours:
                spoke = build_segments(
                    farm, interpolate_points(farm, position, self.search_progress())
                )
                yield from [*pieces, Piece(spoke, line=colours.measure, width=6)]
            else:
                yield from fade_pieces(pieces, 1 - self.search_progress())

    def _build_farm(self) -> Iterator[Piece]:
        position = self.view.at(self.weather.farm)
        yield build_diamond(position, 0.26)
        yield from words(
            self.name, position - xy(0.45, 0.3), "right", size=32, colour=style.colours.muted
        )

    def _build_forecast(self) -> list[Piece]:
        text = self._format_reading(self.weather.forecast) if self.average_progress() == 1 else "?"
        position = self.view.at(self.weather.farm) + xy(0.5, -0.3)
        return words(text, position, "left", size=48, colour=style.colours.point, bold=True)

    def _build_bars(self) -> Iterator[Piece]:
        colours, weather, count = style.colours, self.weather, len(self.neighbours)
        readings, slot_width = weather.readings[self.neighbours], BARS_AREA.width / count
        height_per_degree = BARS_AREA.height / readings.max()
        progress = stagger(self.flight_progress(), np.arange(count, dtype=float))
        for slot, (station, reading) in enumerate(zip(self.neighbours, readings, strict=True)):
            base = xy(BARS_AREA.left + (slot + 0.5) * slot_width, BARS_AREA.bottom)
            value = reading + (weather.forecast - reading) * self.average_progress()
            half_width = 0.36 * slot_width
            original, bar = (
                base + np.array([xy(-half_width, 0), xy(half_width, degrees * height_per_degree)])
                for degrees in (reading, value)
            )
            if progress[slot]:
                corners = interpolate_points(
                    self._compute_mercury_corners(station), bar, progress[slot]
                )
                yield Piece(
                    build_rectangles(*corners), colours.muted, opacity=0.35, layer=Layer.MARKS
                )
            text = words(self._format_reading(reading), base - xy(0, 0.45), size=36, bold=True)
            outline = Piece(build_rectangles(*original), line=colours.ink, layer=Layer.POINT)
            yield from fade_pieces([outline, *text], float(ease(8 * progress[slot] - 7)))
        y = BARS_AREA.bottom + weather.forecast * height_per_degree
        ends = np.array([xy(BARS_AREA.left, y), xy(BARS_AREA.right, y)])
        yield Piece(
            build_dashes([ends], 0.16), None, colours.point, 7, self.average_progress(), Layer.POINT
        )


class RoadForecast:
    """1-D k-NN regression of temperature along a road, with a band over the k nearest stations."""

    def __init__(
        self,
        weather: WeatherExample,
        axis_names: tuple[str, str],
        unit: str,
        verdicts: Sequence[str],
    ) -> None:
        (x_name, y_name), readings = axis_names, weather.road_readings
        self.weather, self.unit = weather, unit
        self.verdicts = dict(zip(weather.road_ks, verdicts, strict=True))
        bounds = Bounds(np.array([0, readings.min() - 0.7]), np.array([1, readings.max() + 0.7]))
        self.view = Viewport(bounds, ROAD_AREA, stretch=True)
        self.positions = self.view.at(np.column_stack([weather.road_stations, readings]))
        self.k, self.verdict_opacity = Choice(weather.road_ks[1]), Signal(0.0)
        self.query_position, self.trace_progress = Signal(0.0), Signal(0.0)
        muted = style.colours.muted
        self.axes = Drawing(
            lambda: [
                build_axis_lines(ROAD_AREA),
                *words(
                    x_name,
                    xy(ROAD_AREA.centre_x, ROAD_AREA.bottom - 0.36),
                    colour=muted,
                    max_width=ROAD_AREA.width,
                ),
                *rotate_text(
                    words(y_name, xy(0, 0), colour=muted),
                    xy(ROAD_AREA.left - 0.55, ROAD_AREA.centre[1]),
                ),
            ]
        )
        self.stations, self.fit = Drawing(self._build_stations), Drawing(self._build_fit)
        self.readouts = Drawing(self._build_readouts)

    def show(self) -> Animation:
        """Fade in the weather stations and, once the previous text is gone, the axes and fit."""
        return together(
            appear(self.stations), after(0.45, appear(self.axes, self.fit, self.readouts))
        )

    def slide_window(self) -> Animation:
        return together(
            *(signal.to(1, 4, eased=False) for signal in (self.query_position, self.trace_progress))
        )

    def refit(self, k: int) -> Animation:
        """Step the regression curve to `k`, and move the query to the road's warmest point."""
        weather = self.weather
        warmest = weather.road[weather.road_curves[weather.road_ks[1]].argmax()]
        step_k = self.k.step_to(
            k, list(weather.road_curves), 1.6 if k == weather.road_ks[-1] else 0.8
        )
        return together(
            step_k,
            self.query_position.to(float(warmest), 0.9),
            after(0.6, self.verdict_opacity.to(1, 0.3)),
        )

    def _get_query_index(self) -> int:
        return int(abs(self.weather.road - self.query_position()).argmin())

    def _find_neighbours(self) -> Ints:
        weather = self.weather
        return find_neighbours(
            weather.road_stations[:, None], [weather.road[self._get_query_index()]], self.k.current
        )[0]

    def _build_stations(self) -> Iterator[Piece]:
        colours, neighbours = style.colours, self._find_neighbours()
        for station, position in enumerate(self.positions):
            radius, opacity = (0.14, 1) if station in neighbours else (0.1, 0.4)
            yield Piece(
                circle(position, radius), colours.ink, colours.background, 3, opacity, Layer.MARKS
            )

    def _build_fit(self) -> Iterator[Piece]:
        colours = style.colours
        weather = self.weather
        k = self.k.current
        index = self._get_query_index()
        curve = self.view.at(np.column_stack([weather.road, weather.road_curves[k]]))
        query, neighbours = curve[index], self.positions[self._find_neighbours()]
        half_width = abs(neighbours[:, 0] - query[0]).max() + 0.06
        window = Area(
            max(ROAD_AREA.left, query[0] - half_width),
            min(ROAD_AREA.right, query[0] + half_width),
            ROAD_AREA.bottom,
            ROAD_AREA.top,
        )
        yield Piece(build_outline(window), colours.ink, opacity=0.1, layer=Layer.REGIONS)
        projections = neighbours * [1, 0, 0] + xy(0, query[1])
        mean_line = build_segments(xy(window.left, query[1]), xy(window.right, query[1]))
        yield Piece(
            np.vstack([build_segments(neighbours, projections), mean_line]),
            line=colours.muted,
            width=2.5,
        )
        traced = curve[: round(self.trace_progress() * (len(curve) - 1)) + 1]
        yield Piece(
            build_polylines([traced]), line=colours.measure, width=10, layer=Layer.MARKS + 0.5
        )
        yield build_diamond(query, 0.24)

    def _build_readouts(self) -> Iterator[Piece]:
        colours = style.colours
        weather = self.weather
        k = self.k.current
        index = self._get_query_index()
        yield from words(f"k = {k}", xy(ROAD_AREA.left, 3.4), "left", size=52, bold=True)
        forecast = f"{weather.road_curves[k][index]:.1f} {self.unit}"
        yield build_diamond(xy(ROAD_AREA.right - 2.9, 3.4), 0.2)
        yield from words(
            forecast, xy(ROAD_AREA.right, 3.4), "right", size=44, colour=colours.measure
        )
        verdict, colour = self.verdicts.get(k, ""), colours.measure
        yield from words(
            verdict,
            xy(ROAD_AREA.left + 2.7, 3.4),
            "left",
            size=44,
            colour=colour,
            opacity=self.verdict_opacity(),
        )
