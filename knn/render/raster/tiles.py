"""Divides a frame into square tiles, and represents regions of it as bit sets of tiles."""

from collections.abc import Iterator

type Rectangle = tuple[int, int, int, int]  # left, top, right and bottom, in pixels
type TileSet = int  # one bit for each tile, in row-major order from the least significant bit

TILE_SIZE = 32  # in pixels; it must be even, since video stores one chroma sample for each 2×2


class TileGrid:
    """Divides a frame of `width` × `height` pixels into square tiles, for partial redrawing.

    The tiles at the right and bottom edges may be partial.
    """

    def __init__(self, width: int, height: int) -> None:
        self._width, self._height = width, height
        self._column_count, row_count = -(-width // TILE_SIZE), -(-height // TILE_SIZE)
        self.all_tiles: TileSet = (1 << self._column_count * row_count) - 1
        # Item n is the set of the leftmost tiles of the top n rows.
        self._left_columns = [
            sum(1 << row * self._column_count for row in range(end)) for end in range(row_count + 1)
        ]

    def clip_rectangle(
        self, x0: float, y0: float, x1: float, y1: float
    ) -> tuple[TileSet, Rectangle]:
        """Clip a pixel rectangle to the frame. Return its tiles as a bit set, and its bounds."""
        width, height = self._width, self._height
        left = 0 if x0 < 0 else width if x0 > width else int(x0)
        top = 0 if y0 < 0 else height if y0 > height else int(y0)
        right = 0 if x1 < 0 else width if x1 > width else int(x1)
        bottom = 0 if y1 < 0 else height if y1 > height else int(y1)
        if left >= right or top >= bottom:
            return 0, (0, 0, 0, 0)
        # `-(-a // b)` rounds up. Subtracting two shifts of a bit sets all the bits between them.
        rows = self._left_columns[-(-bottom // TILE_SIZE)] - self._left_columns[top // TILE_SIZE]
        tiles = (rows << -(-right // TILE_SIZE)) - (rows << left // TILE_SIZE)
        return tiles, (left, top, right, bottom)

    def split_into_rectangles(self, tiles: TileSet) -> Iterator[Rectangle]:
        """Yield disjoint pixel rectangles that cover exactly the tiles in the bit set `tiles`."""
        column_count = self._column_count
        while tiles:
            first_tile = _find_lowest_bit(tiles)
            top, left = divmod(first_tile, column_count)
            length = min(_find_lowest_bit(~(tiles >> first_tile)), column_count - left)
            span, bottom = (2**length - 1) << first_tile, top
            while tiles & span == span:  # extend downwards while the next row has the whole span
                tiles, span, bottom = tiles ^ span, span << column_count, bottom + 1
            right = min((left + length) * TILE_SIZE, self._width)
            yield left * TILE_SIZE, top * TILE_SIZE, right, min(bottom * TILE_SIZE, self._height)


def _find_lowest_bit(bits: int) -> int:
    """Return the index of the least significant set bit."""
    return (bits & -bits).bit_length() - 1
