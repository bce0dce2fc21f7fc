"""Encodes and decodes H.264 segments, which can be concatenated without re-encoding.

Each segment starts with a key frame. A repeated frame bypasses x264: it is a precomputed packet
that skips every block, and the frames after it are renumbered to match.
"""

from collections.abc import Container, Iterable, Iterator
from fractions import Fraction
from functools import cache
from itertools import islice

import av
import numpy as np
from av.codec.context import Flags
from av.video.reformatter import ColorRange, Interpolation
from PIL import Image

from knn.render.options import Quality
from knn.render.raster.display_list import Pixels

type Segment = tuple[bytes, ...]  # one packet for each frame


def _format_quantizer_matrix(dc_step: int, low_step: int, high_step: int) -> str:
    """Return a 4×4 quantizer matrix in x264's syntax. The default step is 16.

    `dc_step` is for the block's mean. The rest rise with frequency from `low_step` to `high_step`.
    """
    steps = [dc_step, *np.linspace(low_step, high_step, 6).round().astype(int)]
    return ",".join(str(steps[row + column]) for row in range(4) for column in range(4))


BT709 = 1  # FFmpeg's value for the colour space, the primaries and the transfer function
X264_OPTIONS = {
    "preset": "superfast",
    "tune": "zerolatency",  # no look-ahead or B-frames, so each frame yields its packet at once
    "qp": "28",  # for P-frames; `ipratio` makes it 20 for key frames, and so for static frames
    "x264-params": ":".join(
        [
            "threads=1",  # since x264's output depends on the thread count
            "keyint=infinite:scenecut=0",  # only a segment's first frame is a key frame
            "weightp=0",  # so that a skipped block is an exact copy
            "ipratio=2.5:chroma-qp-offset=3:partitions=none",
            # With larger DC steps, x264 would skip the faint trail that a moving shape leaves.
            f"cqm4py={_format_quantizer_matrix(8, 19, 30)}",
            f"cqm4pc={_format_quantizer_matrix(5, 19, 30)}",
            f"cqm4ic={_format_quantizer_matrix(6, 16, 16)}",
        ]
    ),
}
# Subpixel motion search costs a fifth of the encoding time, however little moves, and deblocking a
# tenth. They pay only with high motion, where the first saves space and the second hides artefacts.
HIGH_MOTION_PARAMS = "subme=2:me=dia"
LOW_MOTION_PARAMS = "subme=0:me=umh:merange=8:no-deblock=1"
FRAME_NUM_MODULUS = 16  # x264's, with one reference frame
P_FRAME_PREFIX = bytes([0, 0, 0, 1, 0x41])  # a start code, and the NAL header of a reference frame
P_SLICE_BITS = 0b1_00110_1  # first_mb_in_slice 0, slice_type 5 and pic_parameter_set_id 0
# Each segment starts with an IDR picture whose idr_pic_id is 0, and H.264 (7.4.3) forbids two of
# those in a row.
MIN_SEGMENT_FRAMES = 2


def configure_codec(codec: av.VideoCodecContext, quality: Quality) -> None:
    """Set the stream parameters that the encoder and the MP4 muxer must agree on."""
    codec.width, codec.height, codec.pix_fmt = quality.width, quality.height, "yuv420p"
    codec.time_base, codec.framerate = Fraction(1, quality.fps), Fraction(quality.fps)
    codec.colorspace = codec.color_primaries = codec.color_trc = BT709
    codec.color_range = ColorRange.MPEG
    codec.flags |= Flags.global_header.value
    codec.options = dict(X264_OPTIONS)


def encode_segment(
    quality: Quality, runs: Iterable[tuple[Pixels, int]], is_high_motion: bool = True
) -> Segment:
    """Encode `runs`, pairs of an NV12 image and its frame count, as one H.264 packet per frame.

    `is_high_motion` selects slower x264 settings that suit much movement. Raise `ValueError` if
    there are fewer than `MIN_SEGMENT_FRAMES` frames in total.
    """
    codec = _open_encoder(quality, is_high_motion)
    packets: list[bytes] = []
    wrapped_planes = None
    for planes, frame_count in runs:
        if planes is not wrapped_planes:  # `Nv12Rasterizer` reuses one buffer
            frame, wrapped_planes = av.VideoFrame.from_numpy_buffer(planes, format="nv12"), planes
        frame.pts = len(packets)
        (packet,) = codec.encode(frame)
        packets.append(_set_frame_num(bytes(packet), len(packets)) if packets else bytes(packet))
        for _ in range(frame_count - 1):
            packets.append(_set_frame_num(_get_repeat_packet(quality), len(packets)))
    if len(packets) < MIN_SEGMENT_FRAMES:
        raise ValueError(f"a segment needs {MIN_SEGMENT_FRAMES} frames, but has {len(packets)}")
    return tuple(packets)


def drop_repeated_frames(
    quality: Quality, segment: Segment, indices: Container[int], tail_frame_count: int = 0
) -> Segment:
    """Return `segment` without those frames at `indices` that only repeat the previous frame.

    The last frame is then repeated `tail_frame_count` times, or more to reach `MIN_SEGMENT_FRAMES`.
    Nothing is re-encoded: a repeat does not change the decoder's reference frame, so the other
    frames decode exactly as before.
    """
    repeat = _get_repeat_packet(quality)
    p_frames = [
        packet
        for index, packet in enumerate(segment[1:], start=1)
        if index not in indices or packet != _set_frame_num(repeat, index)
    ]
    p_frames += [repeat] * max(tail_frame_count, MIN_SEGMENT_FRAMES - 1 - len(p_frames))
    renumbered = (_set_frame_num(packet, index) for index, packet in enumerate(p_frames, start=1))
    return segment[0], *renumbered


def decode_segment(quality: Quality, segment: Segment) -> Iterator[av.VideoFrame]:
    codec = av.CodecContext.create("h264", "r")
    codec.extradata, codec.thread_count = _get_parameter_sets(quality), 1
    for packet in [*map(av.Packet, segment), None]:
        yield from codec.decode(packet)


def decode_image(quality: Quality, segment: Segment, index: int) -> Image.Image:
    """Return frame `index` of `segment` as an RGB image."""
    return convert_to_image(next(islice(decode_segment(quality, segment), index, None)))


def convert_to_image(frame: av.VideoFrame, size: tuple[int, int] | None = None) -> Image.Image:
    """Return `frame` as an RGB image, scaled to `size` if that is given."""
    width, height = size or (frame.width, frame.height)
    # By default the conversion rounds down, which darkens every pixel by a level or two.
    flags = Interpolation.BILINEAR | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
    rgb_frame = frame.reformat(width, height, "rgb24", interpolation=flags, threads=1)
    return Image.fromarray(rgb_frame.to_ndarray())


def _open_encoder(quality: Quality, is_high_motion: bool = True) -> av.VideoCodecContext:
    codec = av.CodecContext.create("libx264", "w")
    configure_codec(codec, quality)
    codec.pix_fmt = "nv12"  # x264's internal format
    motion_params = HIGH_MOTION_PARAMS if is_high_motion else LOW_MOTION_PARAMS
    codec.options["x264-params"] = f"{X264_OPTIONS['x264-params']}:{motion_params}"
    codec.open()
    return codec


@cache
def _get_parameter_sets(quality: Quality) -> bytes | None:
    """Return the H.264 SPS and PPS headers, which a decoder needs and which segments omit."""
    return _open_encoder(quality).extradata


@cache
def _get_repeat_packet(quality: Quality) -> bytes:
    """Return a P-frame that skips every block, and so repeats any previous frame."""
    grey = np.full((quality.height * 3 // 2, quality.width), 128, np.uint8)
    return encode_segment(quality, [(grey, 1)] * 2)[1]


def _set_frame_num(packet: bytes, index: int) -> bytes:
    """Return the H.264 P-frame `packet` with its frame_num field set to `index`, modulo 16.

    Repeated frames bypass x264, so its own numbering omits them. frame_num is the four bits after
    the first seven of the slice header (H.264, 7.3.3).
    """
    offset = len(P_FRAME_PREFIX)
    header = int.from_bytes(packet[offset : offset + 2])
    if not packet.startswith(P_FRAME_PREFIX) or header >> 9 != P_SLICE_BITS:
        raise ValueError(f"cannot set frame_num in a packet that starts {packet[:7].hex()}")
    header = header & ~(0b1111 << 5) | (index % FRAME_NUM_MODULUS) << 5
    return packet[:offset] + header.to_bytes(2) + packet[offset + 2 :]
