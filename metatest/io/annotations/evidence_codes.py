"""GO's evidence codes and relations, under the ids that GPAD and Complex Portal use.

The codes follow the Evidence and Conclusion Ontology's table gaf-eco-mapping-derived.txt.
"""

_OF_CODE = {
    "EXP": 269, "IDA": 314, "IPI": 353, "IMP": 315, "IGI": 316, "IEP": 270, "HTP": 6056, "HDA": 7005, "HMP": 7001,
    "HGI": 7003, "HEP": 7007, "IBA": 318, "IBD": 319, "IKR": 320, "IRD": 321, "ISS": 250, "ISO": 266, "ISA": 247,
    "ISM": 255, "IGC": 317, "RCA": 245, "TAS": 304, "NAS": 303, "IC": 305, "ND": 307, "IEA": 501,
}  # fmt: skip
# Every kind of IPI is listed, since the default filter must catch them all. For IEA, those that GO's pipelines use.
_NARROWER = {
    "IPI": (
        1150, 1151, 1152, 1164, 1170, 1180, 1181, 1183, 1188, 1226, 1227, 1229, 1242, 1244, 1245, 1269, 1807, 5620,
        5626, 5627, 5631, 5634, 5640, 5643, 5644, 5647, 5652, 5656, 5669, 5805, 6007, 6008, 6009, 6011, 6030,
        *range(6074, 6091), 6277, 6293, 6295, 6297, 6303, 6309, 6321, 6327, 6329, 7009, *range(7020, 7035, 2), 7074,
        7129, 7706,
    ),
    "IEA": (203, 256, 265, 322, 323, 363, 364, 366, 7322, 7669, 7826),
}  # fmt: skip

CODES = frozenset(_OF_CODE)
_OF_ECO = {f"ECO:{number:07}": code for code, main in _OF_CODE.items() for number in (main, *_NARROWER.get(code, ()))}

RELATIONS = {
    "RO:0002327": "enables",
    "RO:0002326": "contributes_to",
    "RO:0002331": "involved_in",
    "RO:0002263": "acts_upstream_of",
    "RO:0004034": "acts_upstream_of_positive_effect",
    "RO:0004035": "acts_upstream_of_negative_effect",
    "RO:0002264": "acts_upstream_of_or_within",
    "RO:0004032": "acts_upstream_of_or_within_positive_effect",
    "RO:0004033": "acts_upstream_of_or_within_negative_effect",
    "BFO:0000050": "part_of",
    "RO:0001025": "located_in",
    "RO:0002432": "is_active_in",
    "RO:0002325": "colocalizes_with",
}


def evidence_code(text: str) -> str:
    """GO's code for a code or an ECO id. An ECO id that has none stays as it is.

    >>> evidence_code("ipi"), evidence_code("ECO:0000353(physical interaction)"), evidence_code("ECO:0005547")
    ('IPI', 'IPI', 'ECO:0005547')
    """
    name = text.partition("(")[0].strip().upper()
    return _OF_ECO.get(name, name)


def aspect_of_relation(qualifier: str) -> str:
    if "enables" in qualifier or "contributes_to" in qualifier:
        return "molecular_function"
    if "involved_in" in qualifier or "acts_upstream_of" in qualifier:
        return "biological_process"
    return "cellular_component"
