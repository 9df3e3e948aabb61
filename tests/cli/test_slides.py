"""A strip of iterations and a sized animation, from the command line."""

import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gmmstudio.drawing.theme import LIGHT, channels

pytestmark = pytest.mark.usefixtures("qapp")

RUN = "faithful.csv", "-k", 2, "--start", "random"
STRIP = "--figure", "iterations=s.svg"


def titles():
    return re.findall(
        r">(Start|Iteration \d+|Converged|Joined into \d+)<", Path("s.svg").read_text()
    )


def test_a_strip_runs_from_the_start_to_the_fit(cli):
    fit = cli.fit(*RUN, *STRIP, "--figure", "iterations=s.pdf", "--figure", "iterations=s.png")
    assert titles()[:3] == ["Start", "Iteration 1", "Iteration 2"]
    assert titles()[5:] == [f"Iteration {fit['iterations']}"]
    svg = Path("s.svg").read_text()
    values = [-float(x.replace(",", "")) for x in re.findall(r"log L = −([\d,.]+)", svg)]
    assert values == sorted(values)
    assert values[-1] == round(fit["log_likelihood"], 1)
    assert "<image" not in svg
    assert svg.count("font-family") == svg.count(', sans-serif"')
    assert Path("s.pdf").read_bytes().startswith(b"%PDF")


def test_chosen_iterations_are_drawn_once_each_and_in_order(cli):
    last = cli.fit(*RUN, *STRIP, "--iterations", "last, 3, 1 - 3,")["iterations"]
    assert titles() == [f"Iteration {each}" for each in (1, 2, 3, last)]


def test_a_strip_ends_with_any_join_and_may_have_one_panel(cli):
    cli.fit("faithful.csv", "-k", 3, "--clusters", 2, *STRIP)
    assert titles()[-1] == "Joined into 2"
    cli.fit("faithful.csv", "-k", 1, *STRIP, "--animation", "a.gif", "--animation-curve")
    assert titles() == ["Start"]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ((*STRIP, "--iterations", "0,500"), "no iteration 500"),
        *(((*STRIP, f"--iterations={bad}"), "not a list") for bad in ("1.5", "-1", "5-2", "x")),
        ((*STRIP, "--iterations", "0-999999999"), "up to 25"),
        (("--iterations", "1"), "add --figure iterations="),
        (("--animation-curve",), "add --animation"),
        (("--animation-size", "640x480"), "add --animation"),
        *(
            (("--animation", "a.gif", "--animation-size", bad), "from 320x240")
            for bad in ("720", "0x0", "9000x720", "")
        ),
    ],
)
def test_a_refusal_is_one_sentence_and_writes_nothing(cli, words, reason):
    before = set(Path().iterdir())
    assert reason in cli.refusal("fit", *RUN, "-o", "rows.csv", "--model", "m.json", *words)
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize(
    ("size", "more"), [((853, 480), ()), ((853, 480), ("--no-kmeans",)), ((401, 700), ())]
)
def test_an_animation_has_its_size_and_the_curve_advances(cli, size, more):
    sized = "--animation", "a.gif", "--animation-size", "{}x{}".format(*size)
    cli.fit(*RUN, *sized, "--animation-curve", *more)
    reached = []
    with Image.open("a.gif") as gif:
        assert gif.size == size
        assert gif.convert("RGB").getpixel((0, 0)) == (255, 255, 255)
        for frame in (0, gif.n_frames // 2, gif.n_frames - 1):
            gif.seek(frame)
            distances = np.abs(np.asarray(gif.convert("RGB")) - channels([LIGHT.accent]))
            reached.append(np.nonzero(distances.max(axis=2) < 8)[1].max())
    assert reached[0] < reached[1] < reached[2]
