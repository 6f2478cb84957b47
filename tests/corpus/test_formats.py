import bz2
import gzip
import io
import json
import lzma
import os
import tarfile
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from preptensor import PreptensorError
from preptensor.corpus.extraction import read_corpus
from preptensor.corpus.splits import corpus_files
from preptensor.settings import Reading
from reading import CASES, read, read_with_report, saved

FERRY, BASKET = "the ferry sailed from the harbour to the island", "a basket of bread stood on the table"


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("padded-streams.txt.xz", 60),
        ("shard.jsonl.zst", 24),
        ("crawl-00000.warc.wet.gz", 24),
        ("one-bad-byte.jsonl", 39),
        ("page.html", [FERRY]),
        ("reviews.csv", [FERRY, BASKET]),
        ("links.wiki_00", ["ferry", f"{FERRY} in the morning"]),
        ("one-line-docs.txt", ["the ferry sailed from the harbour", BASKET]),
        (
            "templates.xml",
            [
                "the alder rises at ? above the sea and runs for ? through the plain",
                "the town had a population of ? in 1990",
                "it is known as ? by the locals",
            ],
        ),
    ],
)
def test_files_as_people_have_them(name, expected):
    found = read(CASES / name)
    assert (len(found) if isinstance(expected, int) else found) == expected


COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress}
COMPRESSORS["zst"] = lambda data: pa.compress(data, "zstd", asbytes=True)


@pytest.mark.parametrize("kind", COMPRESSORS)
def test_every_stream_is_read_and_no_damage_passes(tmp_path, kind):
    stream, empty = COMPRESSORS[kind](b"A cup of tea.\n" * 50), COMPRESSORS[kind](b"")
    assert read(saved(tmp_path, f"a.{kind}", stream + empty + stream)) == ["a cup of tea"] * 100
    cut = [stream[:end] for end in range(1, len(stream))]
    flipped = [stream[:n] + bytes([stream[n] ^ 16]) + stream[n + 1 :] for n in range(len(stream))]
    for second in cut + (flipped[:4] if kind == "zst" else flipped):  # this writer gives zstd no checksum
        try:
            found = read(saved(tmp_path, f"a.{kind}", stream + second))
        except PreptensorError as error:
            assert f"a.{kind}" in str(error)
        else:
            assert second in flipped and found == ["a cup of tea"] * 100  # a bit that holds no text


def test_a_damaged_second_stream():
    with pytest.raises(PreptensorError, match="damaged"):
        read(CASES / "damaged-second-stream.txt.bz2")


def zipped(name):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(name, "cup of tea")
    return data.getvalue()


def tarred():
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        archive.add(CASES / "wrapped.txt", "a.txt")
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a", b"%PDF-1.4\n1 0 obj", "PDF"),
        ("a.docx", zipped("[Content_Types].xml"), "Word"),
        ("a.zip", zipped("a.txt"), "zip archive"),
        ("a.tar.gz", gzip.compress(tarred()), "tar archive"),
        ("a.txt", gzip.compress(b"cup of tea"), "gzip data"),
        ("a.txt", rb"{\rtf1\ansi cup of tea}", "RTF"),
        ("a", b'<?xml version="1.0"?><TEI>cup of tea</TEI>', "XML"),
        ("a", b"<corpus><s>cup of tea</s></corpus>", "XML"),
        ("a.json", b'[\n {"text": "cup of tea"}]', "JSON array"),
        ("a.txt", b'["cup of tea", "more"]', "JSON array"),
        ("a", b"\x89PNG\r\n\x1a\n" + bytes(40), "Portable Network Graphics"),
        ("a", b"# text = Tea\n1\tTea\ttea\tNOUN\tNN\t_\t0\troot\t_\t_\n", "CoNLL-U"),
        ("a", b"617:10:AccessibleComputing\n617:12:Anarchism\n", "index of a Wikipedia dump"),
        ("a.warc", b"WARC/1.0\r\nWARC-Type: resource\r\nContent-Length: 1\r\n\r\na\r\n\r\n", "WARC archive"),
        ("a.wet", gzip.decompress((CASES / "crawl-00000.warc.wet.gz").read_bytes())[:-30], "cut off"),
        ("a.wet.gz", (CASES / "crawl-00000.warc.wet.gz").read_bytes()[:-30], "cut off"),
        ("a.csv", b"id,body\n1,cup of tea\n", "no column 'text'.*id,body"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_prose_is_refused_by_name(tmp_path, name, content, cause):
    with pytest.raises(PreptensorError, match=cause) as caught:
        read(saved(tmp_path, name, content))
    assert "UTF-8" not in str(caught.value)


@pytest.mark.parametrize("start", ["[Music] A", "<i>Music</i> A", "{Music} A", "BM Music A", "12:30: Music A"])
def test_prose_with_an_odd_start_is_prose(tmp_path, start):
    assert read(saved(tmp_path, "a.txt", f"{start} cup of tea."))[0].endswith("music a cup of tea")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", '\ufeffid;Text\r\n1;"He said ""tea"", of course."\r\n;\r\n2;More\r\n'),
        ("a.csv", 'Our reviews\n\nid, text\n1,"He said ""tea"", of course."\n2,More'),
        ("a.csv", 'text\nHe said "tea", of course.\nMore'),
        ("a.tsv", 'id\ttext\n1\t"He said tea", of course.\n2\t"More\n'),
        ("a.tsv", 'id\ttext\n1\t"He said ""tea"",\nof course."\n2\tMore\n'),
    ],
)
def test_tables_as_people_save_them(tmp_path, name, content):
    assert read_with_report(saved(tmp_path, name, content), 10) == (["he said tea of course", "more"], None)


def test_only_the_visible_text_of_a_page(tmp_path):
    page = """<html><head><meta charset="windows-1252"><script>var of = "<p>"</script></head><body><h1>Caf\xe9s</h1>
        <p hidden>cup of</p><!-- of --><ul><li>One<li>Two</ul><p>A <b>cu</b>p of <img alt="x"> and
        <math><mi>x</mi></math> AT&amp;T&nbsp;tea<sup>[1]</sup><br>Next"""
    found = read(saved(tmp_path, "page", page.encode("cp1252")), 50)
    assert found == ["cafés", "one", "two", "a cup of ? and ? at&t tea", "next"]
    assert read(saved(tmp_path, "deep.html", "<div>" * 8000 + "Cup of tea")) == ["cup of tea"]


GOOD, BAD = b"A cup of tea.", b"A caf\xe9 of note."
TEXTS = [GOOD] * 5 + [BAD] + [GOOD] * 4


def as_parquet():
    pq.write_table(pa.table({"text": TEXTS}), data := io.BytesIO(), row_group_size=2)
    return data.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "places"),
    [
        ("a.txt", b"\r\n".join(TEXTS), {"lines": [6]}),
        ("a.txt", b"\n".join(TEXTS).replace(BAD, b"A \0 of").replace(b"cup of", b"cup\nof"), {"lines": [11]}),
        ("a.jsonl", b"\n".join(b'{"text": "%b"}' % text for text in TEXTS), {"lines": [6]}),
        ("wiki_00", b"".join(b'<doc id="1">\n%b\n</doc>\n' % text for text in TEXTS), {"lines": [17]}),
        ("a.csv", b"id,text\n" + b"".join(b'"1\n",%b\n' % text for text in TEXTS), {"lines": [12]}),
        ("a.html", b"\n".join(b"<p>" + text for text in TEXTS), {"lines": [6]}),
        ("a.parquet", as_parquet(), {"rows": [6]}),
        (
            "a.xml",
            b"<mediawiki>\n%b</mediawiki>"
            % b"".join(b"<page><revision>\n<text>%b</text></revision></page>\n" % text for text in TEXTS),
            {"lines": [13]},
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("split_bytes", [10**9, 37])
def test_a_record_with_bad_bytes_is_skipped_and_its_place_is_told(tmp_path, name, content, places, split_bytes):
    found, report = read_with_report(saved(tmp_path, name, content), split_bytes, 40)
    assert found == ["a cup of tea"] * 9
    assert report.items() >= (places | {"records": 1}).items()


def test_a_file_of_mostly_bad_records_is_refused(tmp_path):
    with pytest.raises(PreptensorError, match=r"a.txt, line 2: .*save it as UTF-8"):
        read(saved(tmp_path, "a.txt", b"\n".join([GOOD, BAD, BAD])))


def test_records_never_run_into_each_other(tmp_path):
    texts = ["It all depends", "of the season."]
    pd.DataFrame({"text": texts}).to_parquet(tmp_path / "a.parquet")
    saved(tmp_path, "a.jsonl", "\n".join(json.dumps({"text": text}) for text in texts))
    saved(tmp_path, "a.csv", "\n".join(["text", *texts]))
    for path in tmp_path.iterdir():
        assert read(path) == ["it all depends", "of the season"]


def test_a_file_is_listed_once_however_it_is_named(tmp_path, capsys):
    text = saved(tmp_path, "x.txt", "Cup of tea.")
    (tmp_path / "a-link").symlink_to(text)
    (tmp_path / "loop").symlink_to(tmp_path)
    os.link(text, tmp_path / "y.txt")
    saved(tmp_path, "enwiki-latest-pages-articles-multistream-index.txt.bz2", bz2.compress(b"617:10:Of\n"))
    assert [file.path for file in corpus_files([tmp_path, f"file://{text}", tmp_path / "loop/x.txt"])] in (
        [str(text)],
        [str(tmp_path / "loop/x.txt")],
    )
    assert "Passing over 1 index file" in capsys.readouterr().err


def test_a_file_that_changes_while_it_is_read(tmp_path):
    texts = read_corpus(corpus_files(text := saved(tmp_path, "x.txt", "Cup of tea.\n")), Reading())
    next(texts)
    text.write_text("Cup of tea.\nMore.\n")
    with pytest.raises(PreptensorError, match="changed while it was being read"):
        list(texts)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.html", b"<meta charset=iso-8859-1><p>It\x92s a caf\xe9<p>two", ["it 's a café", "two"]),
        ("a.html", "<meta charset=us-ascii><p>a café<p>two".encode(), ["a café", "two"]),
        ("a.html", b"<meta charset=shift_jis>" + b"<p>one" * 200 + b"<p>bad \x81<p>two", ["one"] * 200 + ["two"]),
        ("a.html", b"<nav><a>Home</a><a>About</a></nav><p>un<a>tied</a>", ["home about", "untied"]),
        ("a.html", b"<p>Use the &lt;table&gt; tag", ["use the table tag"]),
        (
            "a.tsv",
            b'text\tid\n"Hello there\t1\nSecond row\t2\nShe left"\t3\n',
            ["hello there", "second row", "she left"],
        ),
        ("a.txt", b"Go <script>var x = 1;</script>to <o:p>[town](guide.md)</o:p>", ["go to town"]),
    ],
)
def test_text_is_neither_lost_nor_glued(tmp_path, name, content, expected):
    (tmp_path / name).write_bytes(content)
    assert read(tmp_path / name) == expected


def test_a_script_of_many_lines_gives_no_words_however_the_file_is_divided(tmp_path):
    script = '<script type="module">\n' + "for (x of list) if (x < 3) go(x);\n\n" * 300 + "</script>\n"
    file = saved(tmp_path, "text", ("A cup of tea.\n" + script) * 12)
    assert read(file) == read(file, 9000, 4000) == ["a cup of tea"] * 12


def test_a_chat_log_is_not_xml(tmp_path):
    assert read(saved(tmp_path, "log", "<Ann> close it with </b>\n<Bo> thanks\n")) == ["ann close it with", "bo thanks"]
