"""The docs and the help say what the program does: their commands parse, and most are run."""

import glob
import re
import shlex
import shutil
import textwrap

import click
import pytest

from beam_xel.cli.main import main
from tests.cli.commands import beam_xel, exported
from tests.conftest import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "sample/README.md"])
_BLOCK = re.compile(r"^( *)```(\w*)\n(.*?)^\1```", re.DOTALL | re.MULTILINE)
_SERVER = re.compile(r"https?://.*/papers")


def blocks(page):
    text = (ROOT / page).read_text(encoding="utf-8")
    return [(language, textwrap.dedent(code)) for _, language, code in _BLOCK.findall(text)]


def commands_in(code):
    """The arguments of each `beam-xel` line, up to any pipe or redirection."""
    lines = re.findall(r"^(?:\$ | *|\S*/)beam-xel (.*)", code.replace("\\\n", ""), re.MULTILINE)
    return [shlex.split(re.split(r" [|>] ", line)[0], comments=True) for line in lines]


def all_commands(command=main, path=()):
    yield path, command
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from all_commands(command.get_command(context, name), (*path, name))


COMMANDS = dict(all_commands())


def check_parses(arguments):
    path = max((path for path in COMMANDS if path == tuple(arguments[: len(path)])), key=len)
    command, rest = COMMANDS[path], arguments[len(path) :]
    assert not isinstance(command, click.Group), f"no such command: {arguments}"
    given, _, _ = command.make_parser(click.Context(command)).parse_args(rest)
    required = {p.name for p in command.params if p.required and isinstance(p, click.Option)}
    assert required <= given.keys(), arguments


@pytest.mark.parametrize("path", COMMANDS, ids=" ".join)
def test_every_help_has_examples_that_parse(path):
    examples = commands_in(beam_xel(*path, "--help").stdout.partition("Example")[2])
    assert any(tuple(example[: len(path)]) == path for example in examples)
    for example in examples:
        check_parses(example)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_pages_commands_parse_and_its_links_lead_somewhere(page):
    for language, code in blocks(page):
        for arguments in commands_in(code) if language in ("sh", "console") else ():
            check_parses(arguments)
    for file, anchor in re.findall(r"\]\((?!\w+:)([^#)]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / (file or page.name)
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_recipes_name_files_and_names_that_exist():
    text = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
    places = re.findall(r"(?:`([\w.]+)` (?:protocol )?(?:in|of) )?`([\w/-]+\.(?:py|tsv))`", text)
    assert len(places) > 20
    for name, file in places:
        source = (ROOT / ("" if file.startswith("tests/") else "beam_xel") / file).read_text(
            "utf-8"
        )
        assert name.rpartition(".")[2] in source, (name, file)


@pytest.fixture
def follow(tmp_path, monkeypatch):
    """Runs a page's blocks in a folder that holds a delivery, and gives what they printed.

    It leaves out `serve`, which doesn't end, and the commands that have a word in `but`. Those
    that name a server are run only if given a `server` of the test's own to name instead.
    """
    for name in ("sample", "delivery"):
        shutil.copytree(ROOT / "sample", tmp_path / name)
    monkeypatch.chdir(tmp_path)

    def run(arguments, but, server):
        if {"serve", "download", *but} & set(arguments):
            return ""
        if not server and any("://" in argument for argument in arguments):
            return ""
        arguments = [server if _SERVER.fullmatch(a) else a for a in arguments]
        result = beam_xel(*(word for a in arguments for word in sorted(glob.glob(a)) or [a]))  # noqa: PTH207
        assert result.exit_code == 0, (arguments, result.output)
        return result.output

    def follow_page(page, but=(), server=None):
        printed = ""
        for language, code in blocks(page):
            if language == "python":
                exec(code, {})
            elif language == "csv":
                (tmp_path / "corrections.csv").write_text(code, encoding="utf-8")
            elif language == "sh":
                printed += "".join(run(arguments, but, server) for arguments in commands_in(code))
        return printed

    return follow_page


def test_the_first_steps_cross_languages(follow):
    for page in ("docs/installing.md", "sample/README.md"):
        assert "[Vereinigten Staaten]" in " ".join(follow(page).split())


def test_the_searches_run_on_both_engines(follow, target):
    for to in ("my-index", target):
        assert beam_xel("index", "sample", "--to", to).exit_code == 0
    assert '"id":"Q84"' in follow("docs/searching.md", server=target)


def test_own_tables_and_a_wikipedia_make_knowledge_bases(follow, tmp_path, wikipedia_xml):
    (tmp_path / "dumps").mkdir()
    (tmp_path / "dumps/fiwiki-pages.xml").write_bytes(wikipedia_xml({"Turku": "", "Aura": ""}))
    printed = follow("docs/knowledge-base.md", but=["--wikidata"])
    assert "Built my-kb: 2 entities" in printed and "Built my-kb: 1 entity" in printed


def test_a_correction_and_the_monthly_update(follow, tmp_path):
    newest = shutil.move(next(tmp_path.glob("delivery/harbour-*")), tmp_path / "newest")
    assert "Hilja Korpela  local:korpela  person" in follow("docs/corrections.md")
    before = exported("my-index")
    shutil.move(newest, tmp_path / "delivery")
    printed = follow("docs/upkeep.md")
    assert "Indexed 1 document" in printed and "Skipped 5 unchanged" in printed
    assert "The rebuild is live" in printed
    assert [r for r in exported("my-index") if r["language"] != "en"] == before


def test_the_example_reader_reads():
    [(_, code)] = blocks("docs/extending.md")
    exec(code, names := {})
    [page] = names["read_toy"](b'<toy w="9"><line><w x="1" y="2" w="3" h="4">Oulu</w></line></toy>')
    assert (page.texts, page.boxes.tolist(), page.width) == (["Oulu"], [[1, 2, 3, 4]], 9)
