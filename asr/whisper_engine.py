"""Whisper, through transformers, on a GPU if there is one.

Decoding is greedy and our own, since each guard against invented text needs a look inside it.
"""

import copy
import math
import threading
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors import SafetensorError

from intentlab.asr import whisper_words
from intentlab.asr.engines import Task
from intentlab.asr.samples import RATE, Samples
from intentlab.core.exceptions import UserError
from intentlab.core.store.utterances import Word

_FRAME = 320  # samples for each of the encoder's outputs
_TOKENS_A_SECOND = 15  # fast Japanese has about 9
_LANGUAGE_PRIOR = 2.0  # added to the logit of the project's language
# Over music and noise, P(no speech) - mean log P(token) / 4 comes to about 1 or more. Over speech,
# even a single word or one in heavy noise, it stays below this.
_INVENTED = 0.8
_SHORTEST_RETRY = 4 * RATE


@dataclass(frozen=True)
class _Decoded:
    prompt: list[int]
    tokens: list[int]
    log_probabilities: list[float]
    looped: bool


class Whisper:
    def __init__(self, folder: Path) -> None:
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        self._dtype = torch.float32 if self._device == "cpu" else torch.float16
        # Apple's GPU backend crashes if two threads use it at once.
        self._turn = threading.Lock() if str(self._device) == "mps" else nullcontext()
        processor = transformers.WhisperProcessor.from_pretrained(folder, local_files_only=True)
        self._extract, self._tokenizer = processor.feature_extractor, processor.tokenizer
        model: Any = transformers.WhisperForConditionalGeneration.from_pretrained(
            folder, dtype=self._dtype, use_safetensors=True, local_files_only=True
        )
        self._model = model.to(self._device).eval()
        self._config = config = model.generation_config
        self._languages = {k.strip("<|>"): v for k, v in getattr(config, "lang_to_id", {}).items()}
        layers, heads = model.config.decoder_layers, model.config.decoder_attention_heads
        upper_half = [(layer, h) for layer in range(layers // 2, layers) for h in range(heads)]
        self._heads = getattr(config, "alignment_heads", None) or upper_half
        self._end = self._tokenizer.convert_tokens_to_ids("<|endoftext|>")
        self._untimed = self._tokenizer.convert_tokens_to_ids("<|notimestamps|>")
        # Word times come from cross-attention weights, which only plain attention gives out.
        plain = copy.deepcopy(model.config)
        plain._attn_implementation = "eager"
        for layer in model.model.decoder.layers:
            layer.encoder_attn.config = plain

    def check(self, task: Task) -> None:
        if task.language not in ("auto", *(self._languages or ["en"])):
            raise UserError(
                f"This Whisper model does not know the language “{task.language}”."
                " Give a code such as en or ja, or auto."
            )

    def recognise(self, task: Task) -> list[Word]:
        torch.set_num_threads(task.threads)
        samples = np.frombuffer(task.audio, np.int16) / 32768
        with self._turn, torch.inference_mode():
            return self._hear(samples.astype(np.float32), task)

    def _hear(self, samples: Samples, task: Task) -> list[Word]:
        features = self._extract(samples, sampling_rate=RATE, return_tensors="pt").input_features
        encoded = self._model.model.encoder(features.to(self._device, self._dtype))[0]
        prompt, silence = self._prompt(encoded, task)
        decoded = self._decode(encoded, prompt, len(samples) / RATE)
        if decoded.looped and len(samples) > _SHORTEST_RETRY:  # what followed the loop is unheard
            cut = whisper_words.quiet_middle(samples)
            return self._hear(samples[:cut], task) + self._hear_from(cut, samples, task)
        if not decoded.tokens:
            return []
        sureness = sum(decoded.log_probabilities) / len(decoded.tokens)
        if silence - sureness / 4 > _INVENTED:
            return []
        words = self._timed(encoded, decoded, math.ceil(len(samples) / _FRAME))
        end = int(words[-1].end * RATE) if words else 0
        if end and whisper_words.goes_on(samples, end):  # Whisper sometimes gives up halfway
            words += self._hear_from(end, samples, task)
        return words

    def _hear_from(self, first: int, samples: Samples, task: Task) -> list[Word]:
        return [
            word._replace(start=word.start + first / RATE, end=word.end + first / RATE)
            for word in self._hear(samples[first:], task)
        ]

    def _step(self, encoded: torch.Tensor, tokens: list[int], **options: Any) -> Any:
        ids = torch.tensor([tokens], device=self._device)
        return self._model.model.decoder(ids, encoder_hidden_states=encoded, **options)

    def _logits(self, output: Any) -> torch.Tensor:
        logits: torch.Tensor = self._model.proj_out(output.last_hidden_state[0, -1])
        return logits.float().cpu()

    def _prompt(self, encoded: torch.Tensor, task: Task) -> tuple[list[int], float]:
        """The tokens that ask for a transcript, and the probability that nobody speaks."""
        prompt = [self._config.decoder_start_token_id]
        logits = self._logits(self._step(encoded, prompt, use_cache=False))
        silence = float(logits.softmax(0)[self._untimed - 1])  # the token before is <|nospeech|>
        if self._languages:
            scores = {code: float(logits[token]) for code, token in self._languages.items()}
            if task.likely_language in scores:
                scores[task.likely_language] += _LANGUAGE_PRIOR
            code = max(scores, key=scores.__getitem__) if task.language == "auto" else task.language
            prompt += [self._languages[code], self._config.task_to_id["transcribe"]]
        return [*prompt, self._untimed], silence

    def _decode(self, encoded: torch.Tensor, prompt: list[int], seconds: float) -> _Decoded:
        banned = torch.zeros(self._end + 1)
        banned[
            [token for token in self._config.suppress_tokens or () if token < self._end]
        ] = -math.inf
        cache = transformers.EncoderDecoderCache(
            transformers.DynamicCache(), transformers.DynamicCache()
        )
        tokens: list[int] = []
        scores: list[float] = []
        room = self._model.config.max_target_positions - len(prompt) - 1
        for _ in range(min(int(10 + _TOKENS_A_SECOND * seconds), room)):
            output = self._step(encoded, tokens[-1:] or prompt, cache=cache, use_cache=True)
            choices = (self._logits(output)[: self._end + 1] + banned).log_softmax(0)
            best = int(choices.argmax())
            if best == self._end:
                return _Decoded(prompt, tokens, scores, looped=False)
            tokens.append(best)
            scores.append(float(choices[best]))
            if kept := whisper_words.before_loop(tokens):
                return _Decoded(prompt, tokens[:kept], scores[:kept], looped=True)
        return _Decoded(prompt, tokens, scores, looped=True)

    def _timed(self, encoded: torch.Tensor, decoded: _Decoded, frames: int) -> list[Word]:
        tokens = decoded.prompt + decoded.tokens
        output = self._step(encoded, tokens, use_cache=False, output_attentions=True)
        weights = torch.stack([output.cross_attentions[layer][0, h] for layer, h in self._heads])
        # A position looks at the sound of the token that it is about to write. The prompt's last
        # token is there to take up whatever comes before the first word.
        attention = weights[:, len(decoded.prompt) - 2 :, :frames].float().cpu().numpy()
        starts = whisper_words.starts(attention)[1:] * _FRAME / RATE
        return whisper_words.group(
            decoded.tokens, self._tokenizer.decode, starts, decoded.log_probabilities
        )


def load(folder: Path, hurried: bool) -> Whisper:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return Whisper(folder)
    except (OSError, ValueError, TypeError, RuntimeError, SafetensorError) as error:
        raise UserError(
            f"The speech model in {folder} is damaged or incomplete. Remove it and get it again."
        ) from error
