import io
import json

import numpy as np
import pytest
from PIL import Image

from jamline.models.covers.canvas import SIZE, Canvas
from jamline.models.covers.lettering import Face, fit
from jamline.models.covers.maker import design, make_cover
from jamline.models.covers.order import CoverOrder, Effect, Style
from jamline.models.errors import UserError
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf

RISING = [(0, step / 10) for step in range(10)]
ORDER = CoverOrder(
    title="Last Ferry",
    summary="The gulls had gone to bed",
    mood="wistful",
    moments=RISING,
    bpm=84,
    key="A minor",
    seed=1,
)


def pixels(style=Style.BAUHAUS, effect=Effect.NONE, **changes):
    return np.asarray(design(ORDER.model_copy(update=changes), style, effect), int)[::4, ::4]


def changed(first, second):
    return (abs(first - second).max(-1) > 16).mean()


@pytest.mark.parametrize("style", Style)
def test_every_design_draws_the_jam(style):
    assert changed(pixels(style), pixels(style, moments=RISING[::-1])) > 0.02


def test_mood_key_and_tempo_show_and_the_seed_repeats():
    usual = pixels()
    assert changed(usual, pixels()) == 0
    for change in ({"mood": type(ORDER.mood).FURIOUS}, {"key": "E major"}, {"bpm": 150}):
        assert changed(usual, pixels(**change)) > 0.2


def test_effects():
    usual = pixels()
    for effect in (Effect.BLURRED, Effect.HIGHLY_DETAILED, Effect.WORN):
        assert changed(usual, pixels(effect=effect)) > 0.05
    assert np.ptp(pixels(effect=Effect.BLACK_AND_WHITE), axis=-1).max() == 0


def test_choices_are_read_as_typed(shelf):
    cover = make_cover(ORDER.model_copy(update={"style": " Poster", "effect": "B&W"}), shelf)
    assert (cover.style, cover.effect) == ("poster", "black and white")
    assert Image.open(io.BytesIO(cover.png)).size == (SIZE, SIZE)
    with pytest.raises(UserError, match="one of these styles: landscape"):
        make_cover(ORDER.model_copy(update={"style": "oil"}), shelf)


@pytest.mark.parametrize("face", Face)
@pytest.mark.parametrize(
    "title",
    ["I", "so far " * 17, "W" * 120, "Последний поезд", "夜明けの最終列車", "Mưa 🚂", "ليلة طويلة"],
)
def test_titles_are_whole_and_stay_in_their_box(title, face):
    block, canvas = fit(title, face, 600, 300, 200), Canvas((0, 0, 0))
    block.put(canvas, 200, 300, (255, 255, 255))
    left, top, right, bottom = np.array(canvas.lettering.getbbox()) * 1000 / SIZE
    assert min(left - 170, top - 240, 840 - right, 680 - bottom) > 0  # with room for swashes
    assert [*filter(str.isalnum, "".join(block.rows))] == [*filter(str.isalnum, title)]
    missing = bytes(block.font.getmask("\U0010fffd"))
    assert all(bytes(block.font.getmask(c)) != missing for c in set("".join(block.rows)) - {" "})


def tiny_pipeline(folder):
    """Stable Diffusion's parts, with random weights."""
    import diffusers
    import transformers

    letters = [*"abcdefghijklmnopqrstuvwxyz,"]
    tokens = ["<|startoftext|>", "<|endoftext|>", *letters, *(f"{each}</w>" for each in letters)]
    (folder / "vocab.json").write_text(json.dumps({token: n for n, token in enumerate(tokens)}))
    (folder / "merges.txt").write_text("#version: 0.2\n")
    text = transformers.CLIPTextConfig(
        vocab_size=len(tokens),
        hidden_size=8,
        intermediate_size=8,
        num_hidden_layers=1,
        num_attention_heads=2,
        bos_token_id=0,
        eos_token_id=1,
    )
    small = {"block_out_channels": (8,), "layers_per_block": 1, "norm_num_groups": 2}
    diffusers.StableDiffusionPipeline(
        vae=diffusers.AutoencoderKL(**small),
        text_encoder=transformers.CLIPTextModel(text),
        tokenizer=transformers.CLIPTokenizer.from_pretrained(folder, model_max_length=77),
        unet=diffusers.UNet2DConditionModel(
            sample_size=8,
            down_block_types=("CrossAttnDownBlock2D",),
            up_block_types=("CrossAttnUpBlock2D",),
            cross_attention_dim=8,
            attention_head_dim=2,
            **small,
        ),
        scheduler=diffusers.DDIMScheduler(steps_offset=1, clip_sample=False),
        safety_checker=None,
        feature_extractor=None,
        requires_safety_checker=False,
    ).save_pretrained(folder / "model")
    return folder / "model"


def test_a_diffusion_model_paints_from_the_summary_style_and_effect(tmp_path):
    from jamline.models.covers.painter import prompt_for

    shelf = Shelf(ModelOptions(cover_model=str(tiny_pipeline(tmp_path))))
    order = ORDER.model_copy(update={"style": "oil", "effect": "blurred"})
    assert prompt_for(order) == "The gulls had gone to bed, wistful mood, oil, blurred"
    oil, ink = (
        make_cover(each, shelf) for each in (order, order.model_copy(update={"style": "ink"}))
    )
    assert Image.open(io.BytesIO(oil.png)).size == (SIZE, SIZE)
    assert oil.png != ink.png
    with pytest.raises(UserError, match="JAMLINE_COVER_MODEL"):
        make_cover(order, Shelf(ModelOptions(cover_model=str(tmp_path))))
