"""STEP files as OpenCASCADE's assembly reader sees them."""

from typing import NamedTuple

import cadquery as cq
from OCP.Quantity import Quantity_ColorRGBA, Quantity_TOC_sRGB
from OCP.STEPCAFControl import STEPCAFControl_Reader
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDF import TDF_Label, TDF_LabelSequence
from OCP.TDocStd import TDocStd_Document
from OCP.TopLoc import TopLoc_Location
from OCP.XCAFDoc import XCAFDoc_ColorSurf, XCAFDoc_ColorTool, XCAFDoc_DocumentTool, XCAFDoc_ShapeTool


class Leaf(NamedTuple):
    """`path` is of products' names, from the root. `shape` is in its place."""

    path: str
    instance: str
    color: tuple | None
    shape: cq.Shape


def name_of(label):
    name = TDataStd_Name()
    return name.Get().ToExtString() if label.FindAttribute(TDataStd_Name.GetID_s(), name) else ""


def leaves_in(path):
    document, reader = TDocStd_Document(TCollection_ExtendedString("XmlXCAF")), STEPCAFControl_Reader()
    reader.ReadFile(str(path))
    assert reader.Transfer(document)
    roots = TDF_LabelSequence()
    XCAFDoc_DocumentTool.ShapeTool_s(document.Main()).GetFreeShapes(roots)

    def under(label, names, instance, location):
        names = [*names, name_of(label)]
        if not XCAFDoc_ShapeTool.IsAssembly_s(label):
            color = Quantity_ColorRGBA()
            known = XCAFDoc_ColorTool.GetColor_s(label, XCAFDoc_ColorSurf, color)
            rgb = tuple(round(channel, 3) for channel in color.GetRGB().Values(Quantity_TOC_sRGB)) if known else None
            yield Leaf(
                "/".join(names), instance, rgb, cq.Shape.cast(XCAFDoc_ShapeTool.GetShape_s(label).Moved(location))
            )
        uses = TDF_LabelSequence()
        XCAFDoc_ShapeTool.GetComponents_s(label, uses)
        for use in uses:
            XCAFDoc_ShapeTool.GetReferredShape_s(use, product := TDF_Label())
            yield from under(product, names, name_of(use), location * XCAFDoc_ShapeTool.GetLocation_s(use))

    return [leaf for root in roots for leaf in under(root, [], "", TopLoc_Location())]
