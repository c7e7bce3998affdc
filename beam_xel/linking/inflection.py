"""Guesses the dictionary form of an inflected name. The knowledge base tells which guess is real.

All of it works on name keys, which have no accents and write v for w.
"""

import re
from functools import lru_cache

Rules = dict[str, list[str]]


def _rules(table: str) -> Rules:
    """`om,em>,a` says that -om or -em may stand for no ending or for -a."""
    rules: Rules = {}
    for rule in table.split():
        endings, replacements = rule.split(">")
        for ending in endings.split(","):
            rules.setdefault(ending, []).extend(replacements.split(","))
    return rules


_GENITIVE = _rules("s>")
_ENDINGS = {
    "de": _rules("s,es,n,en> n>s ens> er,en,em,es>e,es,er"),
    "sv": _rules("s> ska>"),
    "fi": _rules(
        "n,ssa,sa,sta,lla,lta,lle,ksi,na,ta,a,seen,han,hen,hin,hon,hun,hyn> "
        "aan>a een>e iin>i oon>o uun>u yyn>y "
        "issa,ista,illa,ilta,ille,ihin,isiin,iden,itten,ien,jen,ja,ia,ita,iin,in>t,i,et,at "
        "oissa,oista,oilla,oilta,oille,oihin,oilda,ojen,oja,ain>at,a "
        "eissa,eista,eilla,eilta,eille,eihin,eja>it,i "
        "aissa,aista,ailla,ailta,aille,aihin,aiden,aita>aat sta,sten>nen"
    ),
    "et": _rules(
        "s,st,sse,l,lt,le,ks,ni,na,ta,ga,t,d> "
        "des,dest,desse,del,dele,delt,dega,de,tes,test,tesse,tel,tele,telt,te>d "
        "kides,kidest,kidesse,kidele,kidega,kide>gid"
    ),
    "hr": _rules(
        "a,u,om,em,e,i,ju,ima,ama>,a,o,e,i oj,e,u,om>a ci>ka zi>ga si>ha "
        "ca,cu,cem,com>ac,ec ka,ku,kom>ak ra,ru,rom>ar aca,cima>ci aka>ci "
        "og,eg,om,ome,oga,im,ih>i,o,e,a,"
    ),
    "sl": _rules(
        "a,u,om,em,e,i,o,ja,ju,jem,ih,ah,ami,am>,a,o,e,i em,ega,im,imi,emu>a,o,i,e, "
        "ca,cu,cem>ec ka,ku,kom>ek na,nu,nom>en ra,ru,rom>er ma,mu,mom>em "
        "lja,lju,ljem>elj elj>lje"
    ),
    "ru": _rules(
        "а,у,е,ом,ем,ы,и,ю,я,ои,еи,ью,ою,ею,ах,ам,ами,ов>,а,я,ь,о,ы,и "
        "ого,ому,им,ым,ом,его,ему,ем>ии,ыи,ое ои,ую,ию>ая ых,ыми>ые "
        "ца,цу,це,цем,ьца,ьце>ец ка,ку,ке,ком>ок"
    ),
    "cs": _rules("a,u,e,em,i,y,ou,ich,ovi>,a,o,e,y ze>ha ce>ka ni,ne>en"),
}
# Every name changes with its case in these, and so does an adjective in it.
INFLECTING = frozenset(("fi", "et", "hr", "sl", "ru", "cs"))
# Finnish and Estonian stems change under an ending: Helsinki, Helsingin; Turku, Turun.
_STEM_ENDS = {
    "fi": _rules("i> e>i ee>e se,si>nen kse>s de,te>si,s ae>aki oe>oki taa>das"),
    "et": _rules("i,a,u,e> se>ne kse>kne ae>agi oe>ogi ere,erre>eri he>ht are,arde>ar,are"),
}
_GRADES = {
    "fi": _rules(
        "ng>nk d>t nn>nt ll>lt rr>rt mm>mp v>p t>tt,d k>kk p>pp r>rk l>lk h>hk o>ok lt>ll nt>nn"
    ),
    "et": _rules("g>k d>t b>p bur>burg k>g tt>t kk>k nn>n ll>l"),
}
# A plural's genitive may have no ending at all: iz Brežic.
_BARE_PLURALS = {"sl": ("e", "i", "a")}
_SHORTEST_STEM = {"hr": 2, "sl": 2, "fi": 2, "et": 2, "ru": 2}
_CLITICS = {"fi": re.compile(r"(?<=\w{4})(?:kin|kaan|ko)$"), "et": re.compile(r"(?<=[stl])[kg]i$")}
_BEFORE_1918 = str.maketrans("ѣіѳѵ", "еифи")
# The adjective in a Finnish compound takes the case too: Uusikaupunki, Uudessakaupungissa.
_ADJECTIVES = {
    **{"uude": "uusi", "uute": "uusi", "musta": "musta", "iso": "iso", "vaha": "vaha"},
    **{"punaise": "punainen", "keltaise": "keltainen", "tyyne": "tyyni", "kuollee": "kuollut"},
}
_INNER_CASE = re.compile(
    rf"^({'|'.join(_ADJECTIVES)})(?:ssa|sta|ll[ae]|lta|ksi|na|[aeo]?n)(?=\w{{3}})"
)


@lru_cache(50_000)
def word_forms(word: str, language: str | None) -> tuple[str, ...]:
    """The word, then what it might be inflected from."""
    language, words = language or "", [word]
    if language in _CLITICS:
        words.append(_CLITICS[language].sub("", word))
    if language == "fi":
        words.append(_INNER_CASE.sub(lambda found: _ADJECTIVES[found[1]], words[-1]))
    if language == "ru":
        words.append(word.translate(_BEFORE_1918).removesuffix("ъ") or word)
    forms = [form for own in dict.fromkeys(words) for form in _base_forms(own, language)]
    return tuple(dict.fromkeys([*words, *forms]))


def _base_forms(word: str, language: str) -> list[str]:
    forms = _apply(_ENDINGS.get(language, _GENITIVE), word, _SHORTEST_STEM.get(language, 3))
    if not word.endswith(tuple("aeiou")):
        forms += [word + ending for ending in _BARE_PLURALS.get(language, ())]
    if language in _STEM_ENDS:
        # An Estonian genitive is the bare stem, and a Finnish plural may change its grade.
        stems = [*forms, word] if language == "et" else forms
        forms = [
            *forms,
            *(form for stem in stems for form in _apply(_STEM_ENDS[language], stem, 1)),
        ]
        for form in list(forms):
            root = form.removesuffix("t").rstrip("aeiouy")
            forms += [graded + form[len(root) :] for graded in _apply(_GRADES[language], root, 1)]
    return [form for form in forms if len(form) > 2]


def _apply(rules: Rules, word: str, shortest_stem: int) -> list[str]:
    return [
        word[:cut] + replacement
        for cut in range(len(word) - 1, max(len(word) - 9, shortest_stem - 1), -1)
        for replacement in rules.get(word[cut:], ())
    ]
