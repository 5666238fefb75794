"""Stop words and stemming for an archive's language. Importing this module is cheap."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Literal, get_args

from sorterd.model.words import is_noise, words

# The languages that Snowball stems. With "none", words are kept as they are.
Language = Literal[
    "auto", "none",
    "arabic", "armenian", "basque", "catalan", "danish", "dutch", "english", "estonian",
    "finnish", "french", "german", "greek", "hindi", "hungarian", "indonesian", "irish",
    "italian", "lithuanian", "nepali", "norwegian", "portuguese", "romanian", "russian",
    "serbian", "spanish", "swedish", "tamil", "turkish", "yiddish",
    "czech", "persian", "polish",
]  # fmt: skip
StemmerName = Literal["snowball", "porter", "none"]

_SAMPLE_DOCUMENTS = 200
_SAMPLE_CHARACTERS = 2000
_LEAST_STOP_WORD_SHARE = 0.04


@cache
def stop_words(language: str) -> frozenset[str]:
    """The language's stop list, in the form that `words` gives; empty if it has none."""
    import stopwords

    if language not in stopwords.AVAILABLE_LANGUAGES:
        return frozenset()
    return frozenset(words(" ".join(stopwords.get_stopwords(language))))


def detect_language(texts: Iterable[str]) -> str:
    """The language whose stop words are commonest in an even sample of the texts, or "none".

    A word that is on n languages' lists counts 1/n for each of them.
    """
    openings = [text[:_SAMPLE_CHARACTERS] for text in texts]
    sample = openings[:: len(openings) // _SAMPLE_DOCUMENTS + 1]
    counts = Counter(word for text in sample for word in words(text) if not is_noise(word))
    met = {language: stop_words(language) & counts.keys() for language in get_args(Language)}
    lists = Counter(word for found in met.values() for word in found)
    best = max(met, key=lambda name: sum(counts[word] / lists[word] for word in sorted(met[name])))
    hits = sum(counts[word] for word in met[best])
    return best if hits > _LEAST_STOP_WORD_SHARE * counts.total() else "none"


@dataclass(frozen=True)
class Analyser:
    """Turns words into terms.

    In a mixed archive the other languages' words pass through nearly unchanged, and their
    stop words are left to the weighting.
    """

    language: str
    """Any `Language` but "auto", which `detect_language` settles."""
    stemmer: str = "snowball"

    def terms(self, words: Sequence[str]) -> list[str | None]:
        """Each word's stem, or None for a stop word. Nothing is cached: pass distinct words."""
        stop = stop_words(self.language)
        return [
            None if word in stop or is_noise(word) else stem or word
            for word, stem in zip(words, self._stems(words), strict=True)
        ]

    def _stems(self, words: Sequence[str]) -> Sequence[str]:
        if self.stemmer == "porter":
            from nltk.stem.porter import PorterStemmer

            porter = PorterStemmer(PorterStemmer.MARTIN_EXTENSIONS)
            return [porter.stem(word) for word in words]
        if self.stemmer == "none" or self.language == "none":
            return words
        import Stemmer

        stems: list[str] = Stemmer.Stemmer(self.language, 0).stemWords(words)
        return stems
