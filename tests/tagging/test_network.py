import torch

from beam_xel.tagging.labels import BASIC_KINDS, Kind
from beam_xel.tagging.network import TaggerNetwork


def test_a_new_kind_starts_as_a_less_likely_twin_of_its_type():
    network = TaggerNetwork().eval()
    wider = network.with_kinds((*BASIC_KINDS, Kind("LOC", "street"), Kind("MISC", "ship")))
    inputs = torch.randn(5, network.width), torch.zeros(5), torch.ones(5)
    before, after = network(*inputs), wider(*inputs)
    _, place, organisation = before[:, 1:].split(4, 1)
    torch.testing.assert_close(after, torch.cat([before, place - 1, organisation - 1], 1))
