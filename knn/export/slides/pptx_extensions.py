"""Adds what python-pptx has no API for: a 16:9 master, theme colours, sections and a thumbnail."""

import re
from collections.abc import Iterable, Sequence
from typing import Any
from uuid import UUID

import pptx
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.presentation import Presentation
from pptx.util import Emu

from knn.config.schema import Theme

SLIDE_WIDTH, SLIDE_HEIGHT = Emu(12_192_000), Emu(6_858_000)  # PowerPoint's default 16:9 size
MAX_PROPERTY_LENGTH = 255
P14_NAMESPACE = "http://schemas.microsoft.com/office/powerpoint/2010/main"
SECTIONS_EXTENSION_URI = "{521415D9-36F7-43E2-AB2F-B90AF26B5E84}"
# The `Theme` field for each slot. The master uses dk1 for text and lt1 for the background,
# whether or not they are dark and light.
THEME_FIELDS_BY_SLOT = {
    "dk1": "ink",
    "lt1": "background",
    "dk2": "muted",
    "lt2": "surface",
    "accent1": "class_a",
    "accent2": "class_b",
    "accent3": "accent",
    "accent4": "measure",
    "accent5": "point",
    "accent6": "rule",
    "hlink": "class_a",
    "folHlink": "muted",
}


def create_presentation(theme: Theme) -> Presentation:
    """Return an empty 16:9 presentation whose slide master uses the colours of `theme`."""
    presentation: Any = pptx.Presentation()
    master, x_scale = presentation.slide_master, SLIDE_WIDTH / presentation.slide_width
    for layout in (master, *master.slide_layouts):
        for transform in layout.element.xpath(".//p:spPr/a:xfrm"):
            transform.x, transform.cx = round(transform.x * x_scale), round(transform.cx * x_scale)
    presentation.slide_width, presentation.slide_height = SLIDE_WIDTH, SLIDE_HEIGHT
    del presentation.element.sldSz.attrib["type"]

    theme_part = master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
    xml = theme_part.blob.decode()
    for slot, field in THEME_FIELDS_BY_SLOT.items():
        colour = f'<a:srgbClr val="{getattr(theme, field)[1:]}"/>'
        xml = re.sub(f"(?s)(?<=<a:{slot}>).*?(?=</a:{slot}>)", colour, xml)
    theme_part.blob = xml.encode()

    # python-pptx creates the notes master, but does not list it in presentation.xml.
    notes_part = presentation.notes_master.part
    notes_id = presentation.part.relate_to(notes_part, RELATIONSHIP_TYPE.NOTES_MASTER)
    notes_master_list = parse_xml(
        f"<p:notesMasterIdLst {nsdecls('p', 'r')}>"
        f'<p:notesMasterId r:id="{notes_id}"/></p:notesMasterIdLst>'
    )
    presentation.element.sldMasterIdLst.addnext(notes_master_list)
    return presentation


def set_document_properties(
    presentation: Any, title: str, subject: str, language: str, thumbnail_jpeg: bytes
) -> None:
    """Replace the metadata that `presentation` inherits from python-pptx's default template."""
    properties = presentation.core_properties
    properties.title = title[:MAX_PROPERTY_LENGTH]
    properties.subject, properties.language = subject, language
    properties.author = properties.last_modified_by = properties.comments = ""
    presentation.part.package.part_related_by(RELATIONSHIP_TYPE.THUMBNAIL).blob = thumbnail_jpeg


def add_sections(presentation: Any, sections: Iterable[tuple[str, Sequence[int]]]) -> None:
    """Group the slides into `sections`, each given as a name and a list of slide IDs."""
    extensions = parse_xml(
        f'<p:extLst {nsdecls("p")}><p:ext uri="{SECTIONS_EXTENSION_URI}">'
        f'<p14:sectionLst xmlns:p14="{P14_NAMESPACE}"/></p:ext></p:extLst>'
    )
    for number, (name, slide_ids) in enumerate(sections, start=1):
        guid = f"{{{UUID(int=number, version=4)}}}".upper()
        section = _append_element(extensions[0][0], "section", name=name, id=guid)
        slide_list = _append_element(section, "sldIdLst")
        for slide_id in slide_ids:
            _append_element(slide_list, "sldId", id=str(slide_id))
    assert presentation.element.find(qn("p:extLst")) is None
    presentation.element.append(extensions)


def _append_element(parent: Any, tag: str, /, **attributes: str) -> Any:
    parent.append(child := parent.makeelement(f"{{{P14_NAMESPACE}}}{tag}", attributes))
    return child
