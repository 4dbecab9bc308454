import json

import pytest

from fairseq_negsum.discourse.formats.rst import read_dis, read_rs3, read_rsd

ARTICLE = "Ann said  she’d go (soon).\nShe left."
EDUS = ["Ann said", "she’d go (soon).", "She left."]
TOKENS = [["Ann", "said", "she", "'d", "go", "-LRB-", "soon", "-RRB-", "."], ["She", "left", "."]]
WORDS = ["Ann said", "she 'd go -LRB- soon -RRB- .", "She left ."]

RS3 = f"""<rst><header><relations><rel name="list" type="multinuc"/><rel name="says" type="rst"/></relations></header>
<body><segment id="1" parent="2" relname="says">{WORDS[0]}</segment>
<segment id="2" parent="7" relname="span">{WORDS[1]}</segment>
<segment id="3" parent="8" relname="list">{WORDS[2]}</segment>
<group id="7" type="span" parent="8" relname="list"/><group id="8" type="multinuc"/></body></rst>"""
DIS = f"""( Root (span 1 3) ( Nucleus (span 1 2) (rel2par list)
( Satellite (leaf 1) (rel2par says) (text _!{WORDS[0]}_!) ) ( Nucleus (leaf 2) (rel2par span) (text _!{WORDS[1]}_!) ) )
( Nucleus (leaf 3) (rel2par list) (text _!{WORDS[2]}<P>_!) ) )"""
RSD = "".join(
    f"{n}\t{text}\t_\t_\t_\t_\t{head}\tr\t_\t_\n" for n, (text, head) in enumerate(zip(WORDS, "202", strict=True), 1)
)
MERGE = "".join(
    f"{n // 2}\t1\t{word}\tx\tx\tx\t0\tO\t(X\t{n + 1}\n" for n, edu in enumerate(WORDS) for word in edu.split()
)
BRACKETS = "((1, 1), 'Satellite', 'x')\n((2, 2), 'Nucleus', 'x')\n((1, 2), 'Nucleus', 'x')\n((3, 3), 'Nucleus', 'x')\n"
CONLLU = "\n".join(
    "".join(
        f"{n}\t{w}" + "\t_" * 7 + ("\tEntity=(e1-person)\n" if w in ("Ann", "She") else "\t_\n")
        for n, w in enumerate(s, 1)
    )
    for s in TOKENS
)
MENTIONS = "".join(f"<mention><sentence>{n}</sentence><start>1</start><end>2</end></mention>" for n in (1, 2))
SENTENCES = "".join(
    f"<sentence><tokens>{''.join(f'<token><word>{word}</word></token>' for word in words)}</tokens></sentence>"
    for words in [*TOKENS, ["@highlight", "Ann", "has", "gone", "for", "good"]]
)
XML = f"<root><document><sentences>{SENTENCES}</sentences><coreference><coreference>{MENTIONS}</coreference>"
XML += "</coreference></document></root>"
DISCOBERT = {
    "doc_id": "a.story.doc",
    "sent": [{"tokens": tokens} for tokens in TOKENS],
    "disco_span": [[[0, 1], [2, 8]], [[0, 2]]],
    "disco_link": [[1, 2, "span"], [2, 3, "list"]],
    "disco_dep": [[1, 2]],
    "coref": [[{"sent_id": n, "start_id": 0, "end_id": 1} for n in (0, 1)]],
}


@pytest.fixture
def annotated(negsum, tmp_path):
    def run(files):
        (tmp_path / "own").mkdir(exist_ok=True)
        (tmp_path / "a.txt").write_text(ARTICLE)
        for name, content in files.items():
            (tmp_path / "own" / name).write_text(content)
        return negsum("annotate --json", tmp_path / "a.txt", "--annotations", tmp_path / "own")

    return run


@pytest.mark.parametrize(
    "files",
    [
        {"a.rs3": RS3, "a.conllu": CONLLU},
        {"a.out.dis": DIS, "a.story.xml": XML},
        {"a.rsd": RSD, "all.conllu": f"# newdoc id = b\n{CONLLU}\n# newdoc id = a\n{CONLLU}"},
        {"a.txt.merge": MERGE, "a.txt.brackets": BRACKETS, "a.txt.xml": XML},
        {"train.json": json.dumps([DISCOBERT])},
    ],
    ids=["rs3", "dis", "rsd", "dplp", "discobert"],
)
def test_each_format_gives_the_same_annotation(annotated, files):
    result = json.loads(annotated(files).ok().output)
    assert [(ARTICLE[e["start"] : e["end"]], e["head"]) for e in result["edus"]] == list(
        zip(EDUS, [1, None, 1], strict=True)
    )
    assert [ARTICLE[a:b] for a, b in result["sentences"]] == ARTICLE.split("\n")
    assert result["entities"] == [[[0, 3], [27, 30]]]


def test_our_json_goes_back_in_whole_or_layer_by_layer(annotated):
    own = {"id": "a", "text": ARTICLE, "sentences": [[0, 36]], "entities": [[[4, 8], [31, 35]]]}
    own["edus"] = [{"start": 0, "end": 3, "head": None}, {"start": 4, "end": 36, "head": 0}]
    assert json.loads(annotated({"x.jsonl": json.dumps(own)}).ok().output) == own
    result = json.loads(annotated({"x.jsonl": json.dumps({"id": "a", "entities": own["entities"]})}).ok().output)
    assert result["entities"] == own["entities"]
    assert len(result["edus"]) >= 2


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.rsd", RSD.replace("She left", "Nobody ever came back"), "not the article's text"),
        ("a.rsd", RSD.replace("\t0\t", "\t3\t"), "run in a circle"),
        ("a.rsd", "1\tAnn\n", "line 1: 2 columns"),
        ("a.rs3", RS3.replace('parent="7"', 'parent="9"'), "parent 9 of node 2 does not exist"),
        ("a.rs3", '<!DOCTYPE r [<!ENTITY e "x">]><rst>&e;</rst>', "not valid XML"),
        ("a.dis", DIS.replace("span 1 2", "span 1 7"), "does not fit a tree"),
        ("a.conllu", CONLLU.replace("person)", "person"), "line 1: a mention of entity e1 begins"),
        ("a.xml", XML.replace("<end>2", "<end>99"), "outside its"),
        ("a.jsonl", '{"edus": [{"start": 0, "end": 99}]}', "outside the text"),
        ("a.jsonl", '{"edus": [{"start": 0}]}', "'end' is missing"),
        ("a.jsonl", '{"text": "Other.", "entities": []}', "offsets do not fit"),
    ],
    ids=range(11),
)
def test_a_bad_file_is_named_with_the_cause(annotated, name, content, message):
    error = annotated({name: content}).error()
    assert name in error
    assert message in error


def test_gums_trees_give_exactly_its_dependencies(real_data):
    trees = sorted((real_data("gum") / "dev").glob("*.rs4"))
    assert trees
    for path in trees:
        tree, wanted = next(read_rs3(path)), next(read_rsd(path.with_suffix(".rsd")))
        assert tree.layers.heads == wanted.layers.heads, path.name
        binary = next(read_dis(path.with_suffix(".dis"))).layers.heads  # It differs in later nuclei only.
        assert binary.index(None) == wanted.layers.heads.index(None)
        assert len(binary) == len(wanted.layers.heads)


@pytest.mark.parametrize("name", ["8Sep2006Obama502.txt.merge", "corenlp_with_coref.xml", "discobert_layout.json"])
def test_real_parsers_output(real_data, negsum, name):
    result = json.loads(negsum("annotate --json --limit 1", real_data("parsers") / name).ok().output)
    assert [edu["head"] for edu in result["edus"]].count(None) == 1
    if name.endswith("merge"):
        assert [edu["head"] for edu in result["edus"]] == [None, 2, 0, 2, 3, 6, 4, 8, 6, 8, 9, 10, 11, 9]
    elif name.endswith("xml"):
        assert ["Pixar 's", "Pixar", "its"] in [[result["text"][a:b] for a, b in e[:3]] for e in result["entities"]]
    else:
        stated = json.loads((real_data("parsers") / name).read_bytes())[0]["disco_dep"]
        assert all(result["edus"][edu - 1]["head"] == head - 1 for edu, head in stated)
