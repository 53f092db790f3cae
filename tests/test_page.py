"""The report in a real browser: one session, on local files only."""

import base64
import json
import os
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import metatest as mt

PHONE, DESKTOP = 390, 1200
SHOWN = "return [...arguments[0].querySelectorAll('tbody tr')].map(row => [...row.cells].map(cell => cell.textContent))"


class Page:
    def __init__(self, driver):
        self.driver, self.run = driver, driver.execute_script

    def open(self, path, width=DESKTOP, scheme="light"):
        size = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        self.driver.get(path.as_uri())
        self.wait_for("document.body.classList.contains('ready')")

    def wait_for(self, condition):
        from selenium.webdriver.support.wait import WebDriverWait

        WebDriverWait(self.driver, 30, 0.02).until(lambda _: self.run(f"return {condition}"))

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def search(self, text):
        self.run("document.getElementById('search').value = ''")
        self.all("#search")[0].send_keys(f"{text}\n")

    def table(self, heading):
        return self.driver.find_element("xpath", f"//section[starts-with(*[1], '{heading}')]//div[@class='scroll']")

    def column(self, table, name):
        names = [header.get_attribute("textContent") for header in table.find_elements("css selector", "th")]
        return [row[names.index(name)] for row in self.run(SHOWN, table)]

    def sort(self, table, name):
        self.run("arguments[0].click()", table.find_element("xpath", f".//th/button[.='{name}']"))

    def listed(self, heading):
        """The items of one list in the side panel, after asking for all of them."""
        items = f"//aside//h3[starts-with(., '{heading}')]/following-sibling::ul[1]/li"
        for more in self.driver.find_elements("xpath", f"{items}/button[contains(., 'more')]"):
            self.run("arguments[0].click()", more)
        return [item.get_attribute("textContent") for item in self.driver.find_elements("xpath", items)]


@pytest.fixture(scope="module")
def session(tmp_path_factory):
    browser, driver = shutil.which("chromium") or shutil.which("google-chrome"), shutil.which("chromedriver")
    if not (browser and driver):
        pytest.skip("there is no Chromium with chromedriver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = browser
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking"]
    flags += ["disable-component-update", "disable-sync", f"user-data-dir={tmp_path_factory.mktemp('profile')}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("no-sandbox")
    for flag in flags:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"performance": "ALL", "browser": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as chrome:
        yield Page(chrome)


@pytest.fixture
def page(session):
    yield session
    assert session.driver.get_log("browser") == []


MARKUP = "<img src=x onerror=alert(1)></script>"


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Six modules with symbols, 200 random terms with long names, and ids that match on one side only."""
    planted, labels = mt.synthetic.planted_partition(0.1, n_nodes=312, n_groups=6, mean_degree=8, rng=1)
    network = mt.Network.from_edges([(f"P{u}", f"P{v}") for u, v in planted.edges], name="modules")
    names = ["explained", "unexplained", MARKUP, "ribosome", "proteasome core", "proteasome lid"]
    sets = {name: [f"P{node}" for node in np.flatnonzero(labels == code) if node] for code, name in enumerate(names)}
    rng = np.random.default_rng(1)
    for number in range(200):
        members = rng.choice(np.arange(1, 312), rng.integers(3, 15), replace=False)
        sets[f"positive regulation of some long process {number}"] = [f"P{node}" for node in members]
    sets["ribosome"].append("P999")
    rows = [f"{node}\tSYM{node[1:]}\t{name}\n" for name, members in sets.items() for node in members]
    path = tmp_path_factory.mktemp("input") / "sets.tab"
    path.write_text("ORF\tName\tComplex\n" + "".join(rows))
    return network, mt.read_annotation(path), sets


@pytest.fixture(scope="module")
def ranking(study):
    network, annotation, _ = study
    odd = {node: int(node[1:]) % 2 for node in network.nodes}
    annotations = {"sets": annotation} | {f"parity {copy}": odd for copy in range(4)}
    return mt.rank(network, annotations, effort="quick", n_resamples=99, rng=1)


@pytest.fixture(scope="module")
def scan(study):
    return mt.scan(*study[:2], blocks=False, n_resamples=99, rng=1)


@pytest.fixture(scope="module")
def pages(ranking, scan, tmp_path_factory):
    results = {"rank": ranking, "scan": scan}
    return {name: result.save(tmp_path_factory.mktemp(name)) for name, result in results.items()}


def test_the_page_asks_for_nothing_and_its_links_lead_to_files(page, pages):
    page.driver.get_log("performance")
    page.open(pages["rank"])
    assert page.run("return [...document.images].every(image => image.naturalWidth > 0)")
    events = [json.loads(entry["message"])["message"] for entry in page.driver.get_log("performance")]
    requests = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
    asked = {request["request"]["url"] for request in requests if request["documentURL"] == pages["rank"].as_uri()}
    assert {url for url in asked if not url.startswith("data:")} == {pages["rank"].as_uri()}
    linked = set(page.run("return [...document.querySelectorAll('a[href^=\"./\"]')].map(link => link.textContent)"))
    assert linked == {path.name for path in pages["rank"].parent.glob("[!.]*")} - {"report.html", "result.json"}


@pytest.mark.parametrize("query", ["P7", "sym7"])
def test_a_protein_is_found_by_id_or_symbol(page, pages, study, ranking, query):
    network, _, sets = study
    page.open(pages["rank"])
    page.search(query)
    assert page.all("aside h2")[0].text == "SYM7 (P7)"
    pairs = np.array(network.nodes)[network.edges]
    partners = {node for pair in pairs if "P7" in pair for node in pair} - {"P7"}
    assert {name.replace("SYM", "P") for name in page.listed("Partners")} == partners
    terms = {name for name, members in sets.items() if "P7" in members}
    assert set(page.listed("Its listed terms")) == terms | {"1"}  # 7 is odd
    assert set(page.column(page.table("The terms that account"), "name")) == terms
    facts = dict(
        zip(*([part.text for part in page.all(f"aside dl:first-of-type {tag}")] for tag in ("dt", "dd")), strict=True)
    )
    assert (facts["matched"], facts["block"]) == ("by id", str(ranking[0].nodes.set_index("node")["block"]["P7"]))


def test_what_did_not_match_is_listed_and_found(page, pages):
    page.open(pages["rank"])
    assert page.column(page.table("Nodes that were not found"), "node") == ["P0"]
    assert page.column(page.table("Entries of the annotation"), "entry") == ["P999"]
    page.search("P0")
    assert "not found in the annotation" in page.all("aside")[0].text
    page.search("P999")
    assert page.listed("In the annotation, but not") == ["SYM999 P999 in sets"]
    page.search("no such (thing")
    assert "Nothing on this page matches" in page.all("aside")[0].text


def test_a_term_shows_its_members_and_its_name_stays_text(page, pages, study):
    page.open(pages["rank"])
    page.search("onerror")
    assert page.all("aside h2")[0].text == MARKUP
    assert {name.replace("SYM", "P") for name in page.listed("Members")} == set(study[2][MARKUP])
    assert not page.all("img[src='x']")


def test_filters_take_whole_words_and_survive_going_back(page, pages):
    def names():
        return set(page.column(page.table("All terms"), "name"))

    page.open(pages["scan"])
    page.search("protea")
    assert names() == {"proteasome core", "proteasome lid"}
    page.search("explained")
    assert names() == {"explained"}
    page.driver.get(pages["rank"].as_uri())
    page.driver.back()
    page.wait_for("document.body.classList.contains('ready') && !document.getElementById('card').hidden")
    assert (page.all("#search")[0].get_attribute("value"), names()) == ("explained", {"explained"})


def test_sorting_starts_from_the_top_and_scrolling_reaches_every_row(page, pages, study):
    page.open(pages["scan"])
    table, sizes = page.table("All terms"), sorted(len(set(members) - {"P999"}) for members in study[2].values())
    for expected in (sizes, sizes[::-1]):
        page.sort(table, "size")
        assert page.run("return arguments[0].scrollTop", table) == 0
        for _ in range(6):
            page.run("arguments[0].scrollTop = 1e6; arguments[0].dispatchEvent(new Event('scroll'))", table)
        assert list(map(int, page.column(table, "size"))) == expected


def test_a_block_on_the_map_shows_its_members_and_edges(page, pages, study, ranking):
    page.open(pages["rank"])
    shapes = page.all("#part-1 .map .block")
    assert len(shapes) == ranking[0].n_blocks > 1
    shapes[0].send_keys("\ue014")  # the right arrow
    page.driver.switch_to.active_element.send_keys("\n")
    block = int(shapes[1].get_attribute("data-blocks"))
    members = set(ranking[0].nodes.query(f"block == {block}")["node"])
    assert {name.replace("SYM", "P") for name in page.listed("Members")} == members
    inside = np.isin(np.array(study[0].nodes)[study[0].edges], list(members)).all(axis=1)
    assert page.all("aside h3")[1].text == f"Edges inside it ({inside.sum()})"


@pytest.mark.parametrize("name", ["rank", "scan"])
def test_a_page_has_few_tab_stops(page, pages, name):
    page.open(pages[name])
    controls = "[...document.querySelectorAll('a, button, input, summary, [tabindex]')]"
    stops, everything = page.run(f"return [{controls}.filter(one => one.tabIndex >= 0).length, {controls}.length]")
    assert stops < 60
    assert everything > 3 * stops


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="there is no pdftotext")
@pytest.mark.parametrize("name", ["rank", "scan"])
def test_printing_keeps_the_right_hand_columns(page, pages, name, tmp_path):
    page.open(pages[name])
    printed = page.driver.execute_cdp_cmd("Page.printToPDF", {"paperWidth": 8.27, "pageRanges": "1-2"})
    (tmp_path / "page.pdf").write_bytes(base64.b64decode(printed["data"]))
    text = subprocess.run(["pdftotext", "-layout", tmp_path / "page.pdf", "-"], capture_output=True, check=True).stdout
    header = next(line for line in text.decode().splitlines() if "qvalue" in line and ":" not in line)
    assert header.split()[-1] == page.all(".grid tr")[0].text.split()[-1]
    # Paper is about this wide inside its margins, and no table may need more.
    page.open(pages[name], width=700)
    page.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"media": "print"})
    assert page.run("return [...document.querySelectorAll('.grid')].every(t => t.getBoundingClientRect().right <= 700)")


@pytest.mark.parametrize("name", ["rank", "scan"])
def test_on_a_phone_figures_stay_legible_and_names_stay_in_view(page, pages, name):
    page.open(pages[name], width=PHONE)
    assert page.run("return document.documentElement.scrollWidth") <= PHONE
    for image in page.all("figure img"):
        svg = ElementTree.fromstring(base64.b64decode(image.get_attribute("src").partition(",")[2]))
        styles = [text.get("style") for text in svg.iter("{http://www.w3.org/2000/svg}text")]
        smallest = min(float(style.partition("px")[0].split()[-1]) for style in styles)
        assert smallest * image.size["width"] / float(svg.get("width").removesuffix("pt")) >= 8.4
    table = page.all(".scroll")[0]
    page.run("arguments[0].scrollLeft = 1e4", table)
    assert page.run("return arguments[0].scrollLeft", table) > 100
    first = table.find_element("css selector", "td.pinned")
    assert 0 <= page.run("return arguments[0].getBoundingClientRect().left", first) < 20
    assert first.text == page.column(table, "annotation" if name == "rank" else "name")[0]


def test_there_is_a_dark_style(page, pages):
    def brightness(part):
        colour = page.run(f"return getComputedStyle(document.body).{part}")
        return np.mean([int(value) for value in colour.strip("rgb()").split(",")])

    page.open(pages["rank"], scheme="dark")
    assert brightness("backgroundColor") < 40 < 200 < brightness("color")
    assert "invert" in page.all("figure img")[0].value_of_css_property("filter")
    page.open(pages["rank"])
    assert brightness("color") < 40 < 200 < brightness("backgroundColor")


def test_the_counts_on_a_page_agree_or_say_why_not(page, pages, ranking, scan):
    def section_text(heading):
        return page.table(heading).find_element("xpath", "ancestor::section").text

    page.open(pages["scan"])
    assert f"{scan.n_tested} distinct terms" in page.all(".lead")[0].text
    assert f"{len(scan.table)} terms: {scan.n_tested} tested" in section_text("All terms")
    assert f"{len(scan.table)} rows" in section_text("All terms")
    page.open(pages["rank"])
    best, text = ranking[0], page.all("main")[0].text
    assert f"{best.n_blocks} rows" in section_text("The blocks")
    assert f"without the annotation ({best.n_blocks} blocks)" in text
    assert f"{best.n_labelled} nodes labelled" in text
    assert f"sets (sets.tab) had terms on {best.n_labelled} of 312 nodes" in text
    shown = [float(text.strip("<>%")) / 100 for text in page.column(page.table("Ranking"), "explained")]
    assert shown == pytest.approx(list(ranking.table["explained"]), abs=0.011)
    assert page.column(page.table("Ranking"), "pvalue")[0] == "\u22640.01"


def test_a_page_of_many_terms_is_small_and_draws_few_rows(page, scan, tmp_path):
    """As many nodes and terms as all of GO has on a human interactome. Random members compress worse than real ones."""
    rng = np.random.default_rng(1)
    ids = np.array([f"ENSG{number:011}" for number in range(8000)], dtype=object)
    sizes = np.minimum(3 + 8 * rng.pareto(1, 10_000), 500).astype(int)
    table = scan.table.sample(len(sizes), replace=True, random_state=1, ignore_index=True).drop(columns="member_names")
    table["members"] = [ids[np.unique(rng.integers(len(ids), size=size))].tolist() for size in sizes]
    table["term"] = table["name"] = table["name"] + table.index.astype(str)
    path = replace(scan, table=table, nodes=pd.DataFrame({"node": ids})).save(tmp_path)
    assert path.stat().st_size < 2_500_000
    page.open(path)
    assert len(page.all("tr")) < 200
    page.search(ids[5])
    assert len(page.listed("Its listed terms")) == sum(ids[5] in members for members in table["members"])


def test_many_results_share_their_data_and_only_the_first_is_drawn(pages, ranking):
    drawn = {path.name.split(".")[0] for path in pages["rank"].parent.glob("*.svg")}
    assert drawn == {"ranking", "sets"}
    assert len(list(pages["rank"].parent.glob("*.nodes.tsv"))) == len(ranking)
    assert pages["rank"].stat().st_size < 400_000
