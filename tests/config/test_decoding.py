import pytest

from greenroom.config.decoding import Decoding
from greenroom.engine.request import SamplingParams


def test_a_key_left_out_is_off():
    assert Decoding().sampling_params() == SamplingParams()
    assert Decoding(temperature=50).sampling_params() == SamplingParams(do_sample=True, temperature=50, top_k=0)


@pytest.mark.parametrize(
    ("keys", "samples"),
    [
        ({"top_p": 0.9}, True),
        ({"temperature": 1}, True),
        ({"do_sample": True}, True),
        ({"best_of": 2}, True),
        ({"top_k": 0}, False),
        ({"num_beams": 2, "repetition_penalty": 1.2}, False),
        ({"top_p": 0.9, "do_sample": False}, False),
        ({"top_p": 0.9, "do_sample": True, "temperature": 0}, False),
    ],
)
def test_when_sampling_is_on(keys, samples):
    assert Decoding(**keys).sampling_params().do_sample is samples
