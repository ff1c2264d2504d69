"""Fine-tunes the whole of GPT-2 on songs, as ArtIstic GENREator did."""

import logging
import random
from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn import functional as F
from transformers import AutoModelForCausalLM, AutoTokenizer

from jamline.models.songs.genreator import BEGIN, END, GENRE_TOKENS, opening
from jamline.models.songs.song import Song

log = logging.getLogger(__name__)

EPOCHS, RATE = 10, 5e-5
_BATCH, _WEIGHT_DECAY = 8, 0.01


def train_gpt2(
    songs: Sequence[Song],
    base: Path,
    result: Path,
    device: torch.device,
    epochs: int = EPOCHS,
    rate: float = RATE,
) -> None:
    """Learns from nine songs in ten, and logs its loss on the rest."""
    torch.manual_seed(0)
    rng = random.Random(0)
    tokenizer = AutoTokenizer.from_pretrained(base)
    tokenizer.add_special_tokens({"bos_token": BEGIN, "eos_token": END})
    tokenizer.add_tokens(list(GENRE_TOKENS.values()), special_tokens=True)
    # The fused attention's backward pass is slow on a CPU.
    model = AutoModelForCausalLM.from_pretrained(base, attn_implementation="eager")
    model.resize_token_embeddings(len(tokenizer))
    model.generation_config.update(
        bos_token_id=tokenizer.bos_token_id,
        eos_token_id=tokenizer.eos_token_id,
        pad_token_id=tokenizer.eos_token_id,
    )
    model.to(device)
    rows = [
        torch.tensor(tokenizer.encode(_as_text(song))[: model.config.n_positions], device=device)
        for song in rng.sample(songs, len(songs))
    ]
    held_out, rows = rows[: len(rows) // 10], rows[len(rows) // 10 :]
    quick = device.type == "cuda" or bool(torch.cpu.get_capabilities().get("avx512_bf16"))

    def loss(row: torch.Tensor) -> torch.Tensor:
        with torch.autocast(device.type, torch.bfloat16, enabled=quick):
            logits = model(row[None, :-1], use_cache=False).logits[0]
        return F.cross_entropy(logits.float(), row[1:], reduction="sum")

    optimizer = torch.optim.AdamW(model.parameters(), rate, weight_decay=_WEIGHT_DECAY, fused=True)
    steps = -(-len(rows) // _BATCH)
    decline = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, epochs * steps)
    for epoch in range(1, epochs + 1):
        model.train()
        rng.shuffle(rows)
        for step in range(steps):
            batch = rows[step * _BATCH : (step + 1) * _BATCH]
            for row in batch:  # one at a time, so that nothing is padding
                (loss(row) / sum(map(len, batch))).backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
            decline.step()
            if (step + 1) % 10 == 0:
                log.info("Epoch %d of %d: step %d of %d", epoch, epochs, step + 1, steps)
        model.eval().save_pretrained(result)
        tokenizer.save_pretrained(result)
        if held_out:
            with torch.no_grad():
                mean = sum(float(loss(row)) for row in held_out) / sum(map(len, held_out))
            log.info("Epoch %d of %d: held-out loss %.3f", epoch, epochs, mean)


def _as_text(song: Song) -> str:
    """Lyrics as the report cleaned them: no title and no section names."""
    stanzas = ("\n".join(section.texts) for section in song.sung if section.lines)
    return opening(song.genres[:1]) + "\n\n".join(stanzas) + END
