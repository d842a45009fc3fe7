"""Small PDF, Office and GIF files, made to order."""

import io
import struct
import zipfile
from string import ascii_uppercase

from PIL import Image

_FONTS = {"plain": "Helvetica", "bold": "Helvetica-Bold", "fixed": "Courier"}
# These show codes as other letters: Symbol as word processors map it, and a to z as Hebrew.
_OTHER_FONTS = {
    "symbol": "/BaseFont /ABCDEF+SymbolMT /Encoding << /Differences [109 /uniF06D 87 /W] >>",
    "hebrew": "/BaseFont /Helvetica /FirstChar 32 /LastChar 122 /Widths ["
    + "500 " * 91
    + "] /Encoding << /BaseEncoding "
    "/WinAnsiEncoding /Differences [97 " + " ".join(f"/uni{0x5D0 + number:04X}" for number in range(26)) + "] >>",
}
# The standard security handler, with keys that the empty password does not fit.
_LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<01> <01>]"


def line(text, size=10, font="plain", indent=0, space=0, y=None):
    """It stands one line and `space` points below the last, unless it has a `y` of its own."""
    return text, size, font, indent, space, y


def paragraph(*texts, **style):
    return [line(text, space=0 if number else 10, **style) for number, text in enumerate(texts)]


def at(x, y, text, **style):
    return line(text, indent=x - 72, y=y, **style)


def link(address, left, bottom, right, top):
    action = f"<< /S /URI /URI <{address.encode().hex()}> >>"
    return f"<< /Type /Annot /Subtype /Link /Rect [{left} {bottom} {right} {top}] /A {action} >>"


def pdf(*pages, locked=False, links=(), turned=False, **stated):
    """Each page is a list of lines and drawing commands. `stated` goes into the information dictionary."""
    fonts = " ".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{face} /Encoding /WinAnsiEncoding >>"
        for name, face in _FONTS.items()
    )
    fonts += "".join(f" /{name} << /Type /Font /Subtype /Type1 {entries} >>" for name, entries in _OTHER_FONTS.items())
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Count {len(pages)} /Kids [{kids}] /MediaBox [0 0 800 800] >>",
        "<< " + " ".join(f"/{key} <feff{value.encode('utf-16-be').hex()}>" for key, value in stated.items()) + " >>",
    ]
    for content in map(_content, pages):
        content = f"0 1 -1 0 800 0 cm {content}" if turned else content
        resources = f"/Resources << /Font << {fonts} >> >> /Annots [{' '.join(links)}]"
        objects.append(f"<< /Type /Page /Parent 2 0 R {resources} /Contents {len(objects) + 2} 0 R >>")
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        table += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"<< /Size {len(objects) + 1} /Root 1 0 R /Info 3 0 R {_LOCK if locked else ''} >>"
    return f"{text}xref\n0 {len(objects) + 1}\n{table}trailer\n{trailer}\nstartxref\n{len(text)}\n%%EOF\n".encode()


def _content(lines):
    commands, height = [each for each in lines if isinstance(each, str)], 740
    for text, size, font, indent, space, y in (each for each in lines if not isinstance(each, str)):
        height -= 0 if y else 1.2 * size + space
        place = f"{size} 0 0 {size} {72 + indent} {y or height:.1f} Tm"
        commands.append(f"BT /{font} 1 Tf {place} <{text.encode('cp1252').hex()}> Tj ET")
    return "\n".join(commands)


_SCHEMAS = "http://schemas.openxmlformats.org"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"


def zipped(parts):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, text in parts.items():
            package.writestr(name, text, zipfile.ZIP_STORED if name == "mimetype" else None)
    return file.getvalue()


def _relations(*targets):
    """Each is a kind and a target. They are named r0, r1 and so on."""
    items = "".join(
        f'<Relationship Id="r{number}" Type="{_RELATIONS}/{kind}" Target="{target}"'
        + (' TargetMode="External"/>' if kind == "hyperlink" else "/>")
        for number, (kind, target) in enumerate(targets)
    )
    return f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">{items}</Relationships>'


def _open_xml(main, kind, parts, stated=""):
    main_type = f"application/vnd.openxmlformats-officedocument.{kind}.main+xml"
    override = f'<Override PartName="/{main}" ContentType="{main_type}"/>'
    names = 'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:dcterms="http://purl.org/dc/terms/"'
    return zipped(
        {
            "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">{override}</Types>',
            "_rels/.rels": _relations(("officeDocument", main)),
            "docProps/core.xml": f"<coreProperties {names}>{stated}</coreProperties>",
            **parts,
        }
    )


def docx(body, stated="", links=(), note="", main="word/document.xml", styles=""):
    """`body` is WordprocessingML. It has the styles H1 and H2, the links r0, r1 and so on, and the footnote 2."""
    names = f'xmlns:w="{_SCHEMAS}/wordprocessingml/2006/main" xmlns:r="{_RELATIONS}"'
    styles += "".join(
        f'<w:style w:type="paragraph" w:styleId="H{level}"><w:name w:val="heading {level}"/></w:style>'
        for level in (1, 2)
    )
    targets = [*(("hyperlink", each) for each in links), ("styles", "styles.xml"), ("footnotes", "footnotes.xml")]
    notes = f'<w:footnote w:id="2">{note}</w:footnote>' if note else ""
    parts = {
        main: f"<w:document {names}><w:body>{body}</w:body></w:document>",
        "word/styles.xml": f"<w:styles {names}>{styles}</w:styles>",
        "word/footnotes.xml": f"<w:footnotes {names}>{notes}</w:footnotes>",
        "word/_rels/document.xml.rels": _relations(*targets),
    }
    return _open_xml(main, "wordprocessingml.document", parts, stated)


def xlsx(cells, after="", links=()):
    """`cells` maps a place such as A1 to its text, in the order of rows. `after` is the XML that follows them."""
    rows = "".join(
        f'<row r="{place.lstrip(ascii_uppercase)}"><c r="{place}" t="inlineStr"><is><t>{text}</t></is></c></row>'
        for place, text in cells.items()
    )
    return sheets(f"<sheetData>{rows}</sheetData>{after}", links=links)


def sheets(sheet, strings=(), drawing="", links=()):
    """A workbook around the XML of one sheet. Style 1 is a percentage and 2 a date; the links are r1, r2 and so on."""
    names = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_RELATIONS}"'
    formats = "".join(f'<xf numFmtId="{number}"/>' for number in (0, 9, 14))
    kinds = ("worksheet", "sharedStrings", "styles")
    parts = {
        "xl/workbook.xml": f'<workbook {names}><sheets><sheet name="A" sheetId="1" r:id="r0"/></sheets></workbook>',
        "xl/_rels/workbook.xml.rels": _relations(*((kind, f"{kind}.xml") for kind in kinds)),
        "xl/worksheet.xml": f"<worksheet {names}>{sheet}</worksheet>",
        "xl/sharedStrings.xml": f"<sst {names}>{''.join(f'<si>{each}</si>' for each in strings)}</sst>",
        "xl/styles.xml": f"<styleSheet {names}><cellXfs>{formats}</cellXfs></styleSheet>",
        "xl/_rels/worksheet.xml.rels": _relations(("vmlDrawing", "a.vml"), *(("hyperlink", each) for each in links)),
        "xl/a.vml": drawing,
    }
    return _open_xml("xl/workbook.xml", "spreadsheetml.sheet", parts)


def pptx(title, text, shapes="", layout=""):
    """`shapes` follow the title and the text. `layout` has those of the slide's layout."""
    names = f'xmlns:p="{_SCHEMAS}/presentationml/2006/main" xmlns:a="{_SCHEMAS}/drawingml/2006/main"'
    shapes = shape(title, role='type="title"') + shape(text) + shapes
    slides = '<p:sldIdLst><p:sldId id="256" r:id="r0"/></p:sldIdLst>'
    parts = {
        "ppt/presentation.xml": f'<p:presentation {names} xmlns:r="{_RELATIONS}">{slides}</p:presentation>',
        "ppt/_rels/presentation.xml.rels": _relations(("slide", "slide.xml")),
        "ppt/slide.xml": f"<p:sld {names}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>",
        "ppt/_rels/slide.xml.rels": _relations(("slideLayout", "layout.xml")),
        "ppt/layout.xml": f"<p:sldLayout {names}><p:cSld><p:spTree>{layout}</p:spTree></p:cSld></p:sldLayout>",
    }
    return _open_xml("ppt/presentation.xml", "presentationml.presentation", parts)


def shape(text, box=(), role=""):
    """`box` is left, top, width and height. `text` may be runs."""
    place = '<a:xfrm><a:off x="{}" y="{}"/><a:ext cx="{}" cy="{}"/></a:xfrm>'.format(*box) if box else ""
    runs = text if text.startswith("<") else f"<a:r><a:t>{text}</a:t></a:r>"
    named = f"<p:nvSpPr><p:nvPr>{role and f'<p:ph {role}/>'}</p:nvPr></p:nvSpPr>"
    return f"<p:sp>{named}<p:spPr>{place}</p:spPr><p:txBody><a:p>{runs}</a:p></p:txBody></p:sp>"


def odt(text, stated="", styles=""):
    return open_document("text", f"<text:p>{text}</text:p>", stated, styles)


def open_document(kind, body, stated="", styles=""):
    prefixes = {name: name for name in ("office", "text", "meta", "style", "table", "presentation")}
    prefixes |= {"draw": "drawing", "svg": "svg-compatible"}
    spaces = " ".join(f'xmlns:{x}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for x, name in prefixes.items())
    spaces += ' xmlns:xlink="http://www.w3.org/1999/xlink"'
    body = f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
    styles = f"<office:automatic-styles>{styles}</office:automatic-styles>"
    return zipped(
        {
            "mimetype": f"application/vnd.oasis.opendocument.{kind}",
            "content.xml": f"<office:document-content {spaces}>{styles}{body}</office:document-content>",
            "meta.xml": f'<office:meta {spaces} xmlns:dc="http://purl.org/dc/elements/1.1/">{stated}</office:meta>',
        }
    )


def compound_file(*streams):
    """The container of the older formats and of encrypted files (MS-CFB), with empty streams of these names."""
    free, end = 0xFFFFFFFF, 0xFFFFFFFE
    header = struct.pack(
        "<8s16x5H6x9I", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 62, 3, 0xFFFE, 9, 6, 0, 1, 1, 0, 4096, end, 0, end, 0
    )
    entries = b""
    for number, name in enumerate(["Root Entry", *streams]):
        right, child = (number + 1 if 0 < number < len(streams) else free), (free if number else 1)
        fields = (name.encode("utf-16-le"), 2 * len(name) + 2, 2 if number else 5, 1, free, right, child, end)
        entries += struct.pack("<64sHBB3I36xI8x", *fields)
    unused = struct.pack("<68x3I48x", free, free, free) * (3 - len(streams))
    return (
        (header + bytes(4)).ljust(512, b"\xff")
        + struct.pack("<2I", 0xFFFFFFFD, end).ljust(512, b"\xff")
        + entries
        + unused
    )


def gif(*colours, size=(8, 6)):
    """A frame of each colour."""
    first, *others = (Image.new("RGB", size, colour) for colour in colours)
    first.save(file := io.BytesIO(), "GIF", save_all=True, append_images=others)
    return file.getvalue()
