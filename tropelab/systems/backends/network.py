"""A transformer's weights on the device, with its tokenizer."""

import hashlib
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import torch
from torch import Tensor
from torch.backends import mkldnn
lazy from transformers import DynamicCache, EncoderDecoderCache
lazy from transformers.activations import NewGELUActivation
lazy from transformers.pytorch_utils import Conv1D

from tropelab.systems.backends.cache import built
from tropelab.systems.backends.device import device, device_name, within_memory
from tropelab.systems.backends.hub import Checkpoint

LARGE = 2.5e9  # Parameters. The default does not depend on the device, so all workers agree.
CAUSAL, ENCODER_DECODER = "AutoModelForCausalLM", "AutoModelForSeq2SeqLM"


class OneDnnLinear(torch.nn.Linear):
    """oneDNN is up to twice as fast as the CPU's usual product, in the same precision."""

    def forward(self, input: Tensor) -> Tensor:
        # torch.compile's own operator. The public way copies the input and the result once more.
        return torch.ops.mkldnn._linear_pointwise(input, self.weight, self.bias, "none", [], "")


def _speed_up(module: torch.nn.Module) -> None:
    for name in [name for name, _ in module.named_modules()]:
        layer: Any = module.get_submodule(name)  # One at a time, so that one copy is spare.
        if type(layer) in (torch.nn.Linear, Conv1D):
            # GPT-2's Conv1D is a linear layer that keeps its weights transposed.
            weight = layer.weight.T.contiguous() if type(layer) is Conv1D else layer.weight
            faster = OneDnnLinear(weight.shape[1], weight.shape[0], device="meta")
            faster.weight, faster.bias = torch.nn.Parameter(weight, False), layer.bias
            module.set_submodule(name, faster)
        elif type(layer) is NewGELUActivation:  # The same formula, in one step instead of eight.
            module.set_submodule(name, torch.nn.GELU(approximate="tanh"))


class Network:
    def __init__(self, checkpoint: Checkpoint, kind: str, precision: str) -> None:
        self.checkpoint, self.label, self.precision = checkpoint, checkpoint.label, precision
        self.tokenizer = checkpoint.load("AutoTokenizer")
        module = checkpoint.load(kind, dtype=getattr(torch, precision))
        self.module = within_memory(lambda: module.to(device())).eval().requires_grad_(False)
        if device().type == "cpu" and precision == "float32" and mkldnn.is_available():
            _speed_up(module)
        self.limit = getattr(module.config, "max_position_embeddings", None) or 2048
        # By how much rounding alone may move a log probability.
        self.tolerance = max(1e-3, 64 * torch.finfo(module.dtype).eps)

    def logits(self, tokens: Tensor, **arguments: Any) -> Tensor:
        uses_cache = "cache" in arguments
        return self.module(input_ids=tokens, use_cache=uses_cache, **arguments).logits.float()

    def new_cache(self) -> Any:
        """For the keys and values of the tokens so far. A pass adds its own."""
        if self.module.config.is_encoder_decoder:
            return EncoderDecoderCache(DynamicCache(), DynamicCache())
        return DynamicCache(config=self.module.config)

    def provenance(self, option: str) -> dict[str, object]:
        return {
            option: self.label,
            f"{option}_revision": self.checkpoint.revision,
            f"{option}_precision": self.precision,
        }

    def remembered(self, name: str, trial: Callable[[], bool]) -> bool:
        """A trial of a large model takes a minute, so its result is kept in the cache."""
        releases = [version(package) for package in ("tropelab", "transformers", "torch")]
        inputs = name, self.checkpoint.revision, self.precision, device_name(), releases
        key = hashlib.sha256(repr(inputs).encode()).hexdigest()

        def build(folder: Path) -> None:
            if within_memory(trial):
                (folder / "passed").touch()

        return (built(f"trial-{key}", build) / "passed").exists()


_in_use: WeakValueDictionary[tuple, Network] = WeakValueDictionary()


def load_network(checkpoint: Checkpoint, kind: str, precision: str = "auto") -> Network:
    """Models that name the same checkpoint share its weights."""
    if precision == "auto":
        precision = "bfloat16" if checkpoint.parameters(kind) > LARGE else "float32"
    key = checkpoint, kind, precision
    return _in_use.get(key) or _in_use.setdefault(key, Network(*key))
