"""The states that a country's everyday name stood for in its day.

Some annotators link Russia in 1900 to the Russian Empire. A model that is tuned on them follows.
"""

from beam_xel.kb.pack import KnowledgeBase

# By today's country: each state's id, first year and last year.
_STATES = {
    "Q17": "Q188712 1868 1947",  # Japan
    "Q28": "Q171150 1000 1946",  # Hungary
    "Q33": "Q62633 1809 1917",  # Finland
    "Q36": "Q221457 1815 1915, Q207272 1918 1939",  # Poland
    "Q38": "Q172579 1861 1946",  # Italy
    "Q40": "Q153136 1526 1803, Q131964 1804 1866, Q28513 1867 1918, Q518101 1919 1934",  # Austria
    "Q41": "Q209065 1832 1973",  # Greece
    "Q43": "Q12560 1299 1922",  # Turkey
    "Q45": "Q45670 1139 1910",  # Portugal
    "Q79": "Q127861 1867 1914, Q124943 1922 1953",  # Egypt
    "Q115": "Q207521 1270 1974",  # Ethiopia
    "Q142": "Q70972 987 1791, Q58296 1792 1803, Q71084 1804 1814, Q207162 1815 1829, "
    "Q58202 1830 1847, Q58326 1848 1851, Q71092 1852 1870, Q70802 1871 1939, Q69808 1940 1944, "
    "Q69829 1946 1958",  # France
    "Q145": "Q161885 1707 1800, Q174193 1801 1927",  # United Kingdom
    "Q148": "Q8733 1644 1911, Q13426199 1912 1949",  # China
    "Q155": "Q217230 1822 1889",  # Brazil
    "Q159": "Q34266 1721 1917, Q15180 1922 1991",  # Russia
    "Q183": "Q12548 962 1806, Q151624 1815 1866, Q43287 1871 1918, Q41304 1919 1932, "
    "Q7318 1933 1945",  # Germany
    "Q218": "Q203493 1881 1947",  # Romania
    "Q219": "Q815731 1878 1907, Q147909 1908 1946",  # Bulgaria
    "Q222": "Q187035 1914 1925",  # Albania
    "Q236": "Q779011 1852 1909, Q386496 1910 1918",  # Montenegro
    "Q258": "Q193619 1910 1961",  # South Africa
    "Q262": "Q218272 1830 1962",  # Algeria
    "Q403": "Q684030 1815 1881, Q241748 1882 1918",  # Serbia
    "Q668": "Q129286 1858 1947",  # India
    "Q980": "Q154195 1806 1918",  # Bavaria
    "Q1202": "Q153015 1806 1918",  # Saxony
    "Q36704": "Q191077 1918 1941",  # Yugoslavia
    "Q38872": "Q27306 1701 1918, Q161036 1919 1947",  # Prussia
    "Q39193": "Q42585 1198 1918",  # Bohemia
    "Q159626": "Q159631 1806 1918",  # Württemberg
}


class StatesOfTheDay:
    def __init__(self, kb: KnowledgeBase) -> None:
        self._rows: dict[int | None, list[tuple[int, int, int]]] = {}
        for country, states in _STATES.items():
            for state, first, last in map(str.split, states.split(",")):
                if (row := kb.row_of(state)) is not None:
                    self._rows.setdefault(kb.row_of(country), []).append(
                        (row, int(first), int(last))
                    )

    def __call__(self, country: int, year: int | None) -> int | None:
        """Both are rows of the knowledge base."""
        for row, first, last in self._rows.get(country, ()) if year else ():
            if year and first <= year <= last:
                return row
        return None
