import bz2
import re
from collections import Counter
from xml.etree import ElementTree

import mwparserfromhell
import pytest

from preptensor import sentences
from preptensor.corpus.wikitext import prose
from preptensor.samples import WIKIPEDIA, gensim_sample
from preptensor.text.words import REMOVED


def words(text):
    return " | ".join(map(" ".join, sentences(text))).replace(REMOVED, "?")


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("It rose{{sfn|A|1990}} to <math>x^{{2}}</math> in {{a|{{b}}}} May.{{c}} So", "it rose to ? in ? may | so"),
        ("{{Infobox|a=[[b]]\n|c={{d}}}}{{e}}\n'''Tea''' is", "tea is"),
        ("{{lang|fr|Thé}} is tea", "? is tea"),
        ("Sold [http://a.example] by<ref name=a/> the<ref>A {{b|c}}</ref> ton", "sold ? by the ton"),
        ("[[File:a.jpg|thumb|A [[pot]] of [http://a.example tea]]]Cups", "cups"),
        ("Tea\n{| class=x\n| a\n{|\n| b\n|}\nof c\n|}\nCups", "tea | cups"),
        ("Tea\n{| class=x\n! a\n| b\nCups", "tea | cups"),
        ("Tea <ref>Smith, of Leeds\nCups <span style='a'>of</span> it", "tea | cups of it"),
        ("{{Infobox\n| name = Tea\nCups", "cups"),
    ],
)
def test_markup_is_never_words(markup, expected):
    assert words(prose(markup)) == expected


@pytest.mark.parametrize("mark", ["<a ", "<ref>", "<ref ", "[http://", "\n{|", "{|", "{{", "[[", "[[a|", "<!--", "\n="])
def test_unclosed_markup_in_plenty(mark):
    """Quadratic time would take hours for this many."""
    assert words(prose(f"A cup of tea.\n{mark * 300_000}\nThe end.")).startswith("a cup of tea")


def test_real_articles_agree_with_the_markup_library():
    dump = ElementTree.fromstring(bz2.decompress(gensim_sample(WIKIPEDIA).read_bytes()))
    ours, theirs = Counter(), Counter()
    for markup in [element.text for element in dump.iterfind(".//{*}text") if len(element.text) > 5000][:12]:
        code = mwparserfromhell.parse(markup, skip_style_tags=True)
        unwanted = code.filter_headings() + code.filter_tags(matches=lambda tag: tag.tag in ("ref", "table", "gallery"))
        unwanted += code.filter_wikilinks(matches=lambda link: re.match("(File|Image|Category):", str(link.title)))
        for node in unwanted:
            if code.contains(node):
                code.remove(node)
        theirs.update(words(code.strip_code().replace("''", "")).split())
        ours.update(words(prose(markup)).split())
    del ours["?"], ours["|"], theirs["|"]
    assert ours.total() > 50_000
    assert ((ours - theirs) + (theirs - ours)).total() < ours.total() / 100


@pytest.mark.parametrize(
    ("markup", "kept"),
    [
        ("It grew<ref name=x / > in May.\nIt is long.<ref>cite</ref> End.", "It grew in May. It is long. End."),
        ("It grew.<ref>Smith 1990\nIt is long.<ref>cite</ref> End.", "It grew. It is long. End."),
        ("to [[de:Berlin|Berlin]] in May[[de:Mai]]", "to Berlin in May"),
        ("came from [http://x.org] to town", "came from \ufffc to town"),
        ("to Washington, D.C. {{circa}} 1900", "to Washington, D.C. \ufffc 1900"),
        ("Then x<y for all z>0 in it", "Then x<y for all z>0 in it"),
    ],
)
def test_no_prose_goes_and_no_false_neighbours_come(markup, kept):
    assert " ".join(prose(markup).split()) == kept
