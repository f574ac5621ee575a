import csv
import gzip
import json
import sqlite3
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from click.testing import CliRunner

from copperhead.agent.tools.registry import build_stage_toolbox
from copperhead.cli import main
from copperhead.design.facts.specification import Category, Specification
from copperhead.parts.catalogue import open_catalogue
from copperhead.parts.listing import PartClass
from copperhead.project.project import Project

EXPORT = """\
LCSC Part,First Category,Second Category,MFR.Part,Package,Solder Joint,Manufacturer,Library Type,Description,\
Datasheet,Price,Stock
C1,Resistors,Resistors,RA,R0603,2,风华,Extended,±1% 4.7kΩ,/2109180930_a.pdf,"20-180:0.004,200-:0.002",900,
C2,Resistors,Chip Resistor,RB,0603,2,Acme,Basic,±1% 4700Ω,,1-:0.001,50,
C3,Resistors,Chip Resistor,RC,0603,2,Acme,Basic,±1% 47kΩ,,1-:0.001,50,
C4,Resistors,Chip Resistor,RD,0603,2,Acme,Basic,±5% 4.7kΩ,,1-:0.001,0,
C5,Capacitors,MLCC - SMD,CA,C0805,2,Acme,Basic,25V 10uF X5R,,1-:0.02,70,
C6,Capacitors,MLCC - SMD,CB,C0805,2,Acme,Basic,250V 100nF NP0,,1-:0.02,70,
C7,Power,Linear Regulators (LDO),AP2112K-3.3TRG1,SOT-23-5,5,Acme,Extended,3.3V 600mA,,1-:0.1,9,
C8,Power,Linear Regulators (LDO),LD50,SOT-23-5,5,Acme,Extended,5V 1mA@3.3V,,1-:0.1,9,
""".encode("gb18030")
CDFER = {
    "price": '[{"qFrom": 100, "qTo": null, "price": 0.5}, {"qFrom": 1, "qTo": 99, "price": 0.7}]',
    "lcsc": 2,
    "category": "Resistors",
    "subcategory": "Chip Resistor - Surface Mount",
    "mfr": "RB",
    "package": "0603",
    "manufacturer": "Acme",
    "basic": 0,
    "preferred": 1,
    "description": "",
    "stock": 7,
    "last_on_stock": 1735732800,
    "extra": '{"attributes": {"Resistance": "4.7kΩ", "Tolerance": "±1%"}}',
}
STOCK = "MPN,Value,Package,Quantity,Price\nMINE,4.7k 1%,0603,1200,0.05\n"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("COPPERHEAD_CATALOGUE_DIR", str(tmp_path / "catalogues"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "catalogues"


@pytest.fixture
def load(tmp_path):
    def load(content, name="list.csv", *flags):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return run("update", "--from", name, *flags)

    return load


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(self.path)
            self.send_response(server.status)
            if server.length:
                self.send_header("Content-Length", str(server.length))
            self.end_headers()
            self.wfile.write(server.body)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.status, server.body, server.length = [], 200, EXPORT, len(EXPORT)
        monkeypatch.setenv("COPPERHEAD_CATALOGUE_URL", f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def run(*words):
    return json.loads(CliRunner().invoke(main, ["--json", "parts", *words]).stdout)


def search(words):
    return [listing.mpn for listing in open_catalogue().search(words, 10)]


def make_database(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute(f"CREATE TABLE components ({', '.join(CDFER)})")
        database.execute("CREATE VIEW v_components AS SELECT * FROM components")
        database.execute(f"INSERT INTO components VALUES ({', '.join('?' * len(CDFER))})", [*CDFER.values()])
    return path.read_bytes()


@pytest.mark.parametrize("content", [EXPORT, gzip.compress(EXPORT)], ids=["plain", "gzipped"])
def test_jlcpcbs_export_is_read(load, content):
    assert load(content)["loaded"]["parts"] == 8
    [found] = open_catalogue().find("c1")
    assert (found.mpn, found.manufacturer, found.stock, found.date) == ("RA", "风华", 900, "2021-09-18")
    assert found.prices == ((20, 0.004), (200, 0.002))
    assert found.specification == Specification(Category.RESISTOR, 4700, "0603", 0.01)


@pytest.mark.parametrize("kind", ["csv", "sqlite3"])
def test_cdfers_files_are_read_by_their_headers_and_the_newer_listing_counts(load, tmp_path, kind):
    with (tmp_path / "new.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([CDFER, CDFER.values()])
    make_database(tmp_path / "new.sqlite3")
    run("update", "--from", f"new.{kind}")
    load(EXPORT)
    [found] = open_catalogue().find("C2")
    assert (found.part_class, found.stock, found.date) == (PartClass.PREFERRED, 7, "2025-01-01")
    assert found.prices == ((1, 0.7), (100, 0.5))
    assert found.specification == Specification(Category.RESISTOR, 4700, "0603", 0.01)


@pytest.mark.parametrize(
    "content",
    [
        STOCK,
        STOCK.replace("0.05", "5.00E-02") + "Total,,,1200,\n",
        "\ufeffmpn;VALUE;package;Qty;Price\r\n;;;;\r\nMINE;4,7k 1%;603;1.200;0,05\r\n;Total;;1200;\r\n",
        'My parts\n\nQty\tPart number\tFootprint\tValue\tUnit price\n"1,200"\tMINE \tR_0603\t4k7 1 %\t$0.05',
        'sep=,\nMPN,Value,Tolerance,Package,Quantity,Price\nMINE,4.7 kΩ,1,="0603",1200.0,"0,05"\n',
    ],
)
def test_a_stock_list_loads_alike_however_it_was_saved(load, content):
    assert load(content)["loaded"]["parts"] == 1
    [found] = open_catalogue().list_passives(Category.RESISTOR, 4700, "0603")
    assert (found.mpn, found.part_class, found.stock) == ("MINE", PartClass.OWN, 1200)
    assert (found.prices, found.specification.tolerance) == (((1, 0.05),), 0.01)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header"),
        ("MPN,Qty\n", "lists no part"),
        ("MPN,Value\nA,10µF\n".encode("cp1252"), "not UTF-8"),
        (STOCK.encode("utf-16"), "not UTF-8"),
        (b"PK\x03\x04", "workbook"),
        ("MPN,Qty\nA,many\n", "Line 2: 'many' is no quantity"),
        ("MPN,Value,Qty\nA,4,7k,5\n", "Line 2: it has 4 cells"),
        ("MPN,Qty\n7.44E+11,5\n", "rounded the MPN"),
        ("MPN,Tolerance\nA,0.1\n", "fraction or a percentage"),
        (EXPORT[:-30], "cut off"),
        (gzip.compress(EXPORT)[:-12], "cut off"),
        (b"SQLite format 3\0" + bytes(50), "cut off or damaged"),
    ],
    ids=lambda each: each if isinstance(each, str) else "bytes",
)
def test_a_failed_update_names_its_cause_and_leaves_the_old_catalogue(load, folder, content, cause):
    load(STOCK)
    assert cause in load(content)["error"]
    assert search("4k7") == ["MINE"]
    assert len(list(folder.iterdir())) == 1


def test_own_stock_comes_first_and_is_described_by_the_supplier_or_its_number(load):
    load(EXPORT, "jlc.csv")
    load("LCSC,MPN,Qty,Type,Value\nC1,,3,resistor\n,RC0603FR-074K7L,2\nC2,,1,resistor,10k\n")
    found = open_catalogue().list_passives(Category.RESISTOR, 4700, "0603")
    assert [(each.mpn, each.stock) for each in found] == [
        *(("RA", 3), ("RC0603FR-074K7L", 2), ("RB", 50), ("RA", 900), ("RD", 0))
    ]


def test_a_source_is_replaced_listed_and_removed(load):
    assert "parts update" in run("search", "4k7")["error"]
    load(EXPORT, "jlc.csv")
    load(STOCK)
    load(STOCK.replace("MINE", "NEW"), "list.csv", "--date", "2020-01-02")
    listed = [(each["name"], each["date"]) for each in run("catalogues")["catalogues"]]
    assert listed == [("list", "2020-01-02"), ("jlc", "2021-09-18")]
    assert not search("MINE")
    assert "Give list or jlc" in run("catalogues", "--remove", "other")["error"]
    assert [each["name"] for each in run("catalogues", "--remove", "jlc")["catalogues"]] == ["list"]
    assert "list: 1 part of your own stock, as of 2020-01-02" in CliRunner().invoke(main, ["doctor"]).stdout


def test_the_default_and_the_full_list_are_downloaded(server, tmp_path):
    assert run("update")["loaded"]["parts"] == 8
    server.body = make_database(tmp_path / "full")
    server.length = len(server.body)
    assert run("update", "--full")["loaded"]["parts"] == 1
    assert server.paths == ["/jlcpcb-components-basic-preferred.csv", "/jlcpcb-components.sqlite3"]


@pytest.mark.parametrize(
    ("status", "length", "cause"),
    [(200, len(EXPORT), "cut off after"), (200, 0, "how long"), (404, 0, "404")],
)
def test_a_download_that_ends_between_two_rows_leaves_the_old_catalogue(server, status, length, cause):
    run("update")
    server.status, server.length, server.body = status, length, EXPORT[: EXPORT.index(b"C3,")]
    assert cause in run("update")["error"]
    assert search("C8") == ["LD50"]


def test_a_search_compares_quantities_as_quantities(load):
    load(EXPORT)
    assert search("4k7 0603 1%") == search("4.7 kΩ ±1%") == ["RB", "RA"]
    assert search("10uF 25V 0805") == search("10000nF capacitor") == search("10µ") == ["CA"]
    assert search("0.1uF C0G") == ["CB"]
    assert search("LDO 3.3V SOT-23-5") == search("ldo 3V3 sot23") == search("ap2112") == ["AP2112K-3.3TRG1"]
    assert search("100nF 25V") == search("4.7uF") == []


def test_a_match_has_a_symbol_and_a_footprint(load):
    load(EXPORT)
    found = [run("search", words)["parts"][0] for words in ("C5", "C7", "C8")]
    assert [(each["symbol"], each["footprint"]) for each in found] == [
        ("Device:C", "Capacitor_SMD:C_0805_2012Metric"),
        ("Regulator_Linear:AP2112K-3.3", "Package_TO_SOT_SMD:SOT-23-5"),
        (None, "Package_TO_SOT_SMD:SOT-23-5"),
    ]


def test_the_agent_searches_too(load, tmp_path):
    tools = build_stage_toolbox(Project(tmp_path), "part-selection")
    assert tools.call("search_parts", {"query": "10uF"}).text.startswith("No catalogue is loaded")
    load(EXPORT)
    answer = tools.call("search_parts", {"query": "10uF"})
    assert "C5  CA  Acme: basic, 70 in stock, $0.0200 each" in answer.text


def test_a_catalogues_text_stays_text(load):
    load('MPN,Description\nA\'); DROP TABLE parts;--,"\x1b[2Jred\u202e [/bold]\nNOT *"\n')
    printed = CliRunner().invoke(main, ["parts", "search", 'NOT "bold* ('], color=True).stdout
    assert printed.splitlines()[:2] == [
        "A'); DROP TABLE parts;--: own stock, stock not known, no price",
        "  [2Jred [/bold] NOT *",
    ]
    assert search("bold OR nothing") == search('"*') == []


OTHERS = """\
LCSC Part,First Category,Second Category,MFR.Part,Package,Library Type,Description,Stock,Price
C1,,TVS/Fuse/Board Level Protection,SMAJ5.0A,SMA,Basic,5V TVS,900,1-:0.1
C2,,TVS/Fuse/Board Level Protection,F1206,1206,Extended,1A Disposable fuses,9,1-:0.1
C3,,Memory,AT24C256C-SSHL-T,SOIC-8,Basic,EEPROM,9,1-:0.1
C4,,Memory,AT24C256C-CUL-T,VFBGA-8,Basic,EEPROM,9,1-:0.1
C5,,Switches,TS-1187A-B-A-B,SMD,Basic,Tactile Switches,9,1-:0.1
C6,,Switches,TS-1088-AR02016,SMD,Basic,Tactile Switches,9,1-:0.1
"""


def test_a_part_that_matches_only_by_its_heading_comes_last(load):
    load(OTHERS)
    assert search("fuse") == ["F1206", "SMAJ5.0A"]


def test_a_second_source_and_a_footprint_with_the_parts_name_are_found(load):
    load(OTHERS)
    found = [run("search", words)["parts"][0] for words in ("C3", "C4", "C5", "C6")]
    assert [(each["symbol"], each["footprint"]) for each in found] == [
        ("Memory_EEPROM:CAT24C256", "Package_SO:SOIC-8_3.9x4.9mm_P1.27mm"),
        (None, None),
        ("Switch:SW_Push", "Button_Switch_SMD:SW_Push_1P1T_XKB_TS-1187A"),
        ("Switch:SW_Push", "Button_Switch_SMD:SW_SPST_TS-1088-xR020"),
    ]
