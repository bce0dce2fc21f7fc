from knn.visual.motion import after, appear, in_turn, together, vanish, write
from knn.visual.scene import LessonScene
from knn.visual.style import WIDE
from scenes.figures.regions import GridPainter, RegionLabels, VoronoiMap


class Regions(LessonScene):
    """Classifying every grid cell gives regions; at k = 1, a stray's Voronoi cell is an island."""

    poster = "islands"

    def construct(self) -> None:
        board = self.board(k=1, wide=True)
        painter = GridPainter(board, self.words("grid"))
        voronoi = VoronoiMap(board, self.words("cell"))
        region_names = self.words("region-a"), self.words("region-b")
        labels = RegionLabels(board, region_names, self.words("boundary"))
        rail = board.slider, board.islands
        self.add(board.dots, board.point.mark)

        self.at("slider", write(board.slider))
        self.through("roam", painter.follow_path())
        self.at("grid", painter.fill_grid())
        self.at("regions", painter.show_smooth_regions(), after(0.3, write(*labels.regions)))
        self.at("boundary", labels.trace_boundary())
        self.at(
            "islands",
            vanish(*labels.parts, painter.size_note),
            board.rings.count(),
            after(1.4, write(board.islands)),
        )

        self.at("cells", in_turn(vanish(board.regions, board.rings), voronoi.grow_cells()))
        self.at(
            "owns", in_turn(together(vanish(*rail), voronoi.zoom_in()), voronoi.highlight_cell())
        )
        self.at("walls", voronoi.show_bisected_segments())
        self.at("strays", voronoi.show_islands())
        self.close(
            vanish(*voronoi.annotations),
            board.dots.clear_spotlight(),
            in_turn(
                board.view.show_all(WIDE, seconds=1.3),
                together(appear(board.regions, board.rings, *rail), vanish(*painter.parts)),
                vanish(voronoi.map, seconds=0.01),
            ),
            cue="doubt",
        )
