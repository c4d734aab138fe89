"""The hyper-parameters that every way of training an encoder has. Each field is a command's option."""

from dataclasses import dataclass
from typing import Literal

from engine.project.project import Scoring
from engine.training.options import check_ranges, setting

EncoderName = Literal["transformer", "cnn", "bilstm"]


@dataclass(frozen=True)
class Settings:
    steps: int = setting(1500, "Steps to train for.", low=0)
    seed: int = setting(0, "Seeds the batches and the first weights.", low=0, high=2**32)
    learning_rate: float = setting(3e-5, "AdamW's peak rate.", low=0)
    warmup: float = setting(0.06, "Share of the steps over which the rate rises.", low=0, high=1)
    schedule: Literal["linear", "constant"] = setting("linear", "How the rate goes on after the warm-up.")
    weight_decay: float = setting(0.01, "AdamW's weight decay; 0 is plain Adam.", low=0)
    clip: float = setting(1.0, "Largest gradient norm; 0 for no limit.", low=0)

    max_tokens: int = setting(128, "Tokens that the model reads of a text.", low=4)
    train_words: bool = setting(False, "Train the embedding table too.")
    word_dimensions: int = setting(100, "CNN and BiLSTM: width that the word vectors are cut to.", low=1)
    dimensions: int = setting(200, "CNN and BiLSTM: length of a text's vector.", low=2)

    validate_every: int = setting(250, "Steps between validations and checkpoints.", low=1)
    patience: int = setting(0, "Stop after this many validations with no gain; 0 never stops early.", low=0)
    scoring: Scoring = setting("blend", "The scoring method that validation uses.")
    hold_out: float = setting(0.15, "Share of the tasks kept out of training, to calibrate on.", low=0, high=0.5)

    def __post_init__(self) -> None:
        check_ranges(self)
